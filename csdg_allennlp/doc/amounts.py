"""The values of sums of money and of percentages."""

import re
from decimal import Decimal

from csdg_allennlp.doc.numerals import number_of

Amount = int | float | None

# By ISO 4217 code. Francs, pesos and liras are left out, as several countries have them.
_NAMES = {
    "CNY": "人民币 元 圆 块 ¥",
    "USD": "美元 美金 US$ $",
    "EUR": "欧元 €",
    "JPY": "日元 日圆",
    "HKD": "港元 港圆 港币 HK$",
    "TWD": "新台币 台币 NT$",
    "GBP": "英镑 £",
    "AUD": "澳元",
    "CAD": "加元",
    "KRW": "韩元",
    "SGD": "新加坡元",
    "NZD": "新西兰元",
    "CHF": "瑞士法郎",
    "RUB": "卢布",
    "THB": "泰铢",
}
_CODES = {name: code for code, names in _NAMES.items() for name in names.split()}
_UNCODED = ("法郎", "马克", "卢比", "比索", "里拉")
_ANY_CURRENCY = ("元", "圆", "块", "$")  # beside another name, these are only its unit
_CURRENCY = re.compile(
    "|".join(map(re.escape, sorted([*_CODES, *_UNCODED], key=len, reverse=True)))
)
_SMALL_CHANGE = re.compile("(?:(?P<tenths>.)[角毛])?(?:(?P<hundredths>.)分)?")
_PERCENT = re.compile(r"(?P<per>[百千])分之(?P<after>.+)|(?P<before>.+?)(?P<sign>%|‰|个百分点)")


def _signed(text: str, value: Decimal | None) -> Amount:
    if value is None or text.startswith("±"):
        return None
    value = -value if text.startswith(("-", "−")) else value
    return int(value) if value == value.to_integral_value() else float(value)


def money_value(text: str) -> tuple[Amount, str | None]:
    """The number and the currency's code of a sum in narrow, simplified text."""
    plain = text.lstrip("-−+±").removesuffix("整").removesuffix("钱")
    if plain.endswith("美分"):
        cents = number_of(plain.removesuffix("美分"))
        return _signed(text, cents and cents / 100), "USD"
    names = sorted(_CURRENCY.findall(plain), key=_ANY_CURRENCY.__contains__)
    parts = [part.strip() for part in _CURRENCY.split(plain) if part.strip()]
    if not names:  # 五毛
        parts, names = ["0", *parts], ["元"]
    whole = number_of(parts[0]) if 1 <= len(parts) <= 2 else None
    if whole is not None and parts[1:]:
        change = _SMALL_CHANGE.fullmatch(parts[1].removeprefix("零"))
        tenths, hundredths = map(number_of, change.groups("0")) if change else (None, None)
        is_read = tenths is not None and hundredths is not None
        whole = whole + tenths / 10 + hundredths / 100 if is_read else None  # type: ignore[operator]
    return _signed(text, whole), _CODES.get(names[0])


def percent_value(text: str) -> Amount:
    """The number of percent in narrow, simplified text: 12.5 for 12.5%, and 0.3 for 3‰."""
    if not (match := _PERCENT.fullmatch(text.lstrip("-−+±"))):
        return None
    value = number_of(match["after"] or match["before"])
    is_per_mille = match["per"] == "千" or match["sign"] == "‰"
    return _signed(text, value and value / 10 if is_per_mille else value)
