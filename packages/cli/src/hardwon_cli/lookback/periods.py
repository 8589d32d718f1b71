"""The times that `--since` and `--until` take."""

import calendar
import re
from datetime import date, datetime, timedelta

FORMS = "30d, 12w, 6m, 1y or a date such as 2026-01-31"
_EARLIEST = datetime.fromtimestamp(86_400).astimezone()  # Windows knows no earlier local time
_LATEST_YEAR = 3000  # nor a later one
_DAYS = {"d": 1, "w": 7}
_MONTHS = {"m": 1, "y": 12}


def parse_time(text: str, now: datetime, *, end: bool = False) -> float:
    """A span back from `now`, or a local date or time. Raises ValueError for anything else.

    Only hours and times cut a day. Any other text stands for the start of its day, and with `end`
    for the end of it.
    """
    text = text.strip()
    if span := re.fullmatch(r"(\d{1,6})([hdwmy])", text.lower()):
        try:
            if span[2] == "h":
                return max(now - timedelta(hours=int(span[1])), _EARLIEST).timestamp()
            text = _back(now.astimezone().date(), int(span[1]), span[2]).isoformat()
        except (ValueError, OverflowError):  # before the year 1
            return _EARLIEST.timestamp()
    try:
        moment = datetime.fromisoformat(text)
        moment = moment.replace(year=_LATEST_YEAR, day=1) if moment.year > _LATEST_YEAR else moment
        if end and len(text) <= len("2026-01-31"):
            moment += timedelta(days=1)
        return max(moment.timestamp(), 0.0) if moment.year >= _EARLIEST.year else 0.0
    except (ValueError, OverflowError, OSError):
        raise ValueError(f"{text!r} is not a time. Give {FORMS}.") from None


def _back(today: date, number: int, unit: str) -> date:
    if unit in _DAYS:
        return today - timedelta(days=number * _DAYS[unit])
    year, month = divmod(today.year * 12 + today.month - 1 - number * _MONTHS[unit], 12)
    return date(year, month + 1, min(today.day, calendar.monthrange(year, month + 1)[1]))
