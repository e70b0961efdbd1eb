"""Dates, times of day and lengths of time as ISO 8601 strings."""

import re
from contextlib import suppress
from datetime import date, timedelta
from decimal import Decimal

from csdg_allennlp.doc.numerals import as_digits, number_of

_YEARS = {"大前": -3, "前": -2, "去": -1, "今": 0, "本": 0, "明": 1, "后": 2, "大后": 3}
_MONTHS = {"上": -1, "本": 0, "这": 0, "下": 1}
_DAYS = {"大前": -3, "前": -2, "昨": -1, "今": 0, "明": 1, "后": 2, "大后": 3}
_WEEKDAYS = dict(zip("一二三四五六日天", (0, 1, 2, 3, 4, 5, 6, 6), strict=True))
_SMALL = "[0-9]{1,2}|[零一二两三四五六七八九十]{1,3}"
_MOMENT = re.compile(
    r"(?:(?P<year>[0-9零〇○一二三四五六七八九]{4})[-/.年]度?|(?P<years>大?[前后]|[去今本明])年)?"
    rf"(?:(?P<month>{_SMALL})(?:月份?|(?<=[-/.][0-9])(?:[-/.]|$)|(?<=[-/.][0-9]{{2}})(?:[-/.]|$))"
    r"|(?P<months>[上本这下])个?月)?"
    rf"(?:(?P<day>{_SMALL})(?:[日号]|(?(month)(?=[T ]|$)|(?!)))"
    r"|(?P<days>大?[前后]|[昨今明])(?:[天日]|(?=[早晚晨夜]))"
    r"|(?P<weeks>[上本这下])个?(?:周|星期|礼拜)(?P<weekday>[一二三四五六日天]))?[T ]?"
    r"(?P<part>凌晨|清晨|早[晨上间]?|晨|[上中下]午|午[间后]|傍晚|晚[上间]?|[深半午]?夜[间里]?)?"
    rf"(?:(?P<hour>{_SMALL})(?:点钟?|时|:)(?:(?P<minute>{_SMALL}|半|[一三]刻)分?|整)?"
    rf"(?::?(?P<second>{_SMALL})秒?)?)?"
)
_MINUTES = {"半": 30, "一刻": 15, "三刻": 45}
_LENGTHS = {"年": "P{}Y", "月": "P{}M", "周": "P{}W", "星期": "P{}W", "天": "P{}D", "日": "P{}D"}
_LENGTHS |= {"小时": "PT{}H", "钟头": "PT{}H", "分钟": "PT{}M", "秒": "PT{}S", "秒钟": "PT{}S"}
_LENGTH = re.compile(
    r"(?P<count>[^个半]{0,6}?)(?P<half>个?半)?(?:个|(?!月|日$))"
    rf"(?P<unit>{'|'.join(_LENGTHS)})(?P<and_half>半)?(?:[以之]?内)?"
)
_LONGEST_YEARS = 1000  # more is a year of the calendar


def time_value(text: str, today: date | None) -> str | None:
    """What narrow, simplified text says, or None where it does not settle that.

    `today` is the date of the text. Only it completes 去年 or 8月5日.
    """
    with suppress(ValueError, OverflowError):  # as for 2月30日
        if moment := _MOMENT.fullmatch(re.sub("(?<![0-9]) | (?![0-9])", "", text)):
            return _moment(moment, today)
    length = _LENGTH.fullmatch(text.replace(" ", ""))
    return _length(length) if length else None


def _whole(text: str | None) -> int | None:
    if text is None:
        return None
    if (value := number_of(text.removeprefix("零") or "0")) is None:
        raise ValueError(text)
    return int(value)


def _moment(match: re.Match[str], today: date | None) -> str | None:
    names = "year", "years", "month", "months", "day", "days", "weeks"
    clock = _clock(match)
    if not any(match[name] for name in names):
        return clock
    day = _date(match, today)
    return day and day + (clock if clock and len(day) == len("2000-01-01") else "")


def _date(match: re.Match[str], today: date | None) -> str | None:
    month, day = _whole(match["month"]), _whole(match["day"])
    if match["year"]:
        year = int(as_digits(match["year"]))
    elif today is None:
        return None
    elif match["days"]:
        return (today + timedelta(_DAYS[match["days"]])).isoformat()
    elif match["weeks"]:
        days = 7 * _MONTHS[match["weeks"]] + _WEEKDAYS[match["weekday"]] - today.weekday()
        return (today + timedelta(days)).isoformat()
    elif match["years"]:
        year = today.year + _YEARS[match["years"]]
    elif month:  # the nearest such month, as January's news speaks of 12月
        year = today.year - round((month - today.month) / 12)
    else:  # a month from this one, or the nearest such day
        steps = (
            _MONTHS[match["months"]] if match["months"] else -round(((day or 0) - today.day) / 31)
        )
        year, index = divmod(12 * today.year + today.month - 1 + steps, 12)
        month = index + 1
    if month is None:
        return None if day else f"{year:04}"
    return date(year, month, 1 if day is None else day).isoformat()[
        : None if day else len("2000-01")
    ]


def _clock(match: re.Match[str]) -> str | None:
    """A time of day such as T15:30. 三点 has none without 上午 or 下午."""
    hour, part, second = _whole(match["hour"]), match["part"] or "", _whole(match["second"])
    minute = _MINUTES.get(match["minute"]) or _whole(match["minute"]) or 0
    if hour is None or (not part and 0 < hour <= 12 and "点" in match[0]):
        return None
    is_night = "夜" in part or "晚" in part
    if hour == 12 and (is_night or part == "凌晨"):
        return None  # midnight, of that day or of the next
    is_late = part in ("下午", "午后") or (is_night and hour > 4) or ("午" in part and hour < 3)
    hour += 12 * (is_late and hour < 12)
    if hour > 24 or minute > 59 or (second or 0) > 59:
        raise ValueError(match[0])
    return f"T{hour:02}:{minute:02}{'' if second is None else f':{second:02}'}"


def _length(match: re.Match[str]) -> str | None:
    count = number_of(match["count"]) if match["count"] else Decimal(0) if match["half"] else None
    is_year = match["unit"] == "年" and (
        match["count"][:1] == "0" or (count or 0) >= _LONGEST_YEARS
    )
    if count is None or is_year:
        return None
    count += Decimal("0.5") * bool(match["half"] or match["and_half"])
    return _LENGTHS[match["unit"]].format(f"{count.normalize():f}")
