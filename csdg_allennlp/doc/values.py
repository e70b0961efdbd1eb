"""What a time, a sum of money or a percentage stands for."""

from datetime import date
from functools import lru_cache

from csdg_allennlp.doc.amounts import money_value, percent_value
from csdg_allennlp.doc.characters import NARROW
from csdg_allennlp.doc.script import simplified
from csdg_allennlp.doc.times import time_value

VALUED_TYPES = ("time", "money", "percent")
Value = str | int | float | None
_NARROW = NARROW | str.maketrans("：，￥", ":,¥")


@lru_cache(maxsize=1 << 12)
def value_of(text: str, kind: str, today: date | None) -> tuple[Value, str | None]:
    """An entity's value and currency. `today` is the date of its text, if that is known."""
    if kind not in VALUED_TYPES:
        return None, None
    text = simplified(text).translate(_NARROW)
    if kind == "money":
        return money_value(text)
    return time_value(text, today) if kind == "time" else percent_value(text), None
