"""Numbers in digits, in Chinese numerals, or in both: 1,200, 三万五, 12.5亿, 叁仟.

cn2an refuses forms that news is full of, such as 2.1万亿 and 三点五亿.
"""

import re
from decimal import Decimal

_PLAIN = str.maketrans(
    "〇○两壹贰叁参肆伍陆柒捌玖拾佰仟·", "零零二一二三三四五六七八九十百千点", ", "
)
_AS_DIGITS = str.maketrans("零一二三四五六七八九", "0123456789")
_DECIMAL = re.compile(r"[0-9]+(\.[0-9]+)?")
_UNITS = {"亿": 10**8, "万": 10**4, "点": 1, "千": 1000, "百": 100, "十": 10}
_LONGEST = 40


def as_digits(text: str) -> str:
    """The text with each Chinese digit as an Arabic one, as in a year: 二〇一九."""
    return text.translate(_PLAIN).translate(_AS_DIGITS)


def number_of(text: str) -> Decimal | None:
    """The value of simplified text, or None if it is not one exact number, as 三四万 is not."""
    return _number(text.translate(_PLAIN)) if len(text) <= _LONGEST else None


def _number(text: str) -> Decimal | None:
    unit = next((unit for unit in _UNITS if unit in text), None)
    if unit is None:
        digits = text.translate(_AS_DIGITS)
        is_one_number = digits == text or len(text) == 1
        return Decimal(digits) if is_one_number and _DECIMAL.fullmatch(digits) else None
    before, _, after = text.rpartition(unit)
    times, size = _number(before) if before else Decimal(1), _UNITS[unit]
    if unit == "点":
        rest = _number(f"0.{after.translate(_AS_DIGITS)}")
    elif len(after) == 1 and after not in _UNITS:  # 三万五 leaves out its 千
        rest = _number(after)
        rest = rest and rest * size / 10
    else:
        rest = _number(after.removeprefix("零")) if after else Decimal(0)
    return None if times is None or rest is None or rest >= size else times * size + rest
