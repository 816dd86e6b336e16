"""One cell of text as a date, with a time of day and an offset where it has them."""

import math
import re
import unicodedata
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from sitegen.names import tidy
from sitegen.reading.cells import MISSING

DAY = 86_400
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_SERIAL = re.compile(r"([3-9]\d{3}|[1-7]\d{4})([.,]\d+)?")
_UNIX_TIME = re.compile(r"(1\d{9})(?:\d{3}|\.\d+)?")
_IN_A_FILES_NAME = re.compile(r"(\d{4}-?\d\d-?\d\d)[T_-](\d\d(?:[-_.h]?\d\d){1,2}Z?)")
# People write EST all year, so each stands for a place. CST and IST mean several, and are left out.
_ZONES = {
    name: place
    for place, names in {
        "America/New_York": "et est edt",
        "America/Chicago": "ct cdt",
        "America/Denver": "mt mdt",
        "America/Los_Angeles": "pt pst pdt",
        "Europe/London": "bst",
        "Europe/Paris": "cet cest",
        "Asia/Seoul": "kst jst",
    }.items()
    for name in names.split()
}
_TIME = re.compile(
    r"(?:t|,? (?:at )?)(?P<hour>\d\d?)(?=[:h]| ?[ap]m)(?:[:h](?P<minute>\d\d))?"
    r"(?P<seconds>:\d\d(?:[.,]\d+)?)? ?(?P<half>[ap]m)?"
    r" ?(?P<utc>z|utc|gmt)?(?P<offset>[+-]\d\d(?::?\d\d)?)?"
    rf"(?P<zone>{'|'.join(_ZONES)})?$"
)
_FILLER = re.compile(
    r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(st|nd|rd|th)\b|\bof\b|(?<=sep)t\b"
)
_EITHER_ORDER = [f"{month} {year}" for month in ("%b", "%B") for year in ("%Y", "%y")]
_UNAMBIGUOUS = (
    *("%Y %m %d", "%Y %b %d", "%Y %B %d"),
    *(f"%d {rest}" for rest in _EITHER_ORDER),
    *(rest.replace(" ", " %d ") for rest in _EITHER_ORDER),
)
_DAY_FIRST = ("%d %m %Y", "%d %m %y")
_MONTH_FIRST = ("%m %d %Y", "%m %d %y")


class Moment(NamedTuple):
    day: float  # the calendar date as written, as an ordinal
    time: float  # seconds since midnight, or NaN
    offset: float  # seconds ahead of UTC, or NaN


NO_MOMENT = Moment(math.nan, math.nan, math.nan)


def readings(text: str, date_format: str | None) -> tuple[Moment | None, Moment | None]:
    """The cell read day-first and month-first, with None for a reading that does not fit."""
    text = unicodedata.normalize("NFKC", tidy(text))
    if text.casefold() in MISSING or text == "NaT":
        return NO_MOMENT, NO_MOMENT
    if date_format and (stated := _try(text, (date_format,))):
        return (_moment(stated, timed=bool(re.search("%[HI]", date_format))),) * 2
    if serial := _SERIAL.fullmatch(text):
        seconds = round(float(text.replace(",", ".")) * DAY)
        return (_moment(_SPREADSHEET_EPOCH + timedelta(seconds=seconds), bool(serial[2])),) * 2
    if epoch := _UNIX_TIME.fullmatch(text):
        return (_moment(datetime.fromtimestamp(int(epoch[1]), UTC), timed=True),) * 2
    if stamp := _IN_A_FILES_NAME.fullmatch(text):
        text = f"{stamp[1]}T{re.sub('[-_.h]', '', stamp[2])}"
    with suppress(ValueError):
        return (_moment(datetime.fromisoformat(text), timed=len(text) > 10),) * 2

    written = text.casefold()
    clock = _TIME.search(written)
    written = _FILLER.sub("", written[: clock.start()] if clock else written)
    words = " ".join(re.findall(r"\d+|[^\W\d_]+", written))
    plain = _try(words, _UNAMBIGUOUS)
    day_first = plain or _try(words, _DAY_FIRST)
    month_first = plain or (day_first if "." in written else _try(words, _MONTH_FIRST))
    if date_format and not plain:
        # Spreadsheets change a year's digits and the separator, but keep the order.
        order = re.sub(
            r"[^dmy]", "", "".join(re.findall(r"%(.)", date_format.replace("%M", "").lower()))
        )
        day_first = month_first = {"dmy": day_first, "mdy": _try(words, _MONTH_FIRST)}.get(order)
    return _with_time(day_first, clock), _with_time(month_first, clock)


def with_clock_time(day: str, time: str) -> str:
    """A date cell and a time cell as one, if the second is a time of day and the first has none."""
    clock = _TIME.fullmatch(f" {tidy(time).casefold()}")
    if not clock or int(clock["hour"]) > 23 or ":" in day or not re.search(r"\d\D+\d", day):
        return day
    return f"{day.strip()} {time.strip()}"


def _try(text: str, formats: tuple[str, ...]) -> datetime | None:
    for format in formats:
        with suppress(ValueError):
            parsed = datetime.strptime(text, format)
            if "%y" in format and parsed.year > date.today().year + 10:
                return parsed.replace(year=parsed.year - 100)
            return parsed
    return None


def _with_time(day: datetime | None, clock: re.Match[str] | None) -> Moment | None:
    if day is None or clock is None:
        return _moment(day, timed=False) if day else None
    hour = int(clock["hour"])
    if clock["half"]:
        hour = hour % 12 + 12 * (clock["half"] == "pm")
    time = f"{hour:02}:{clock['minute'] or '00'}{clock['seconds'] or ''}"
    zone = clock["offset"] or ("Z" if clock["utc"] else "")
    try:
        moment = datetime.fromisoformat(f"{day.date()}T{time}{zone}")
    except ValueError:
        return None
    if clock["zone"]:
        moment = moment.replace(tzinfo=ZoneInfo(_ZONES[clock["zone"]]))
    return _moment(moment, timed=True)


def _moment(value: datetime, timed: bool) -> Moment | None:
    if not 1800 <= value.year <= 2200:
        return None
    if not timed:
        return Moment(value.toordinal(), math.nan, math.nan)
    offset = value.utcoffset()
    seconds = value.hour * 3600 + value.minute * 60 + value.second + value.microsecond / 1e6
    return Moment(
        value.toordinal(), seconds, math.nan if offset is None else offset.total_seconds()
    )


def in_zone(moment: Moment, written_in: ZoneInfo | None, played_in: ZoneInfo | None) -> Moment:
    """Gives an offset to a time that has none, and a UTC time the date and time of `played_in`."""
    if math.isnan(moment.time):
        return moment
    is_utc = moment.offset == 0
    if written_in and math.isnan(moment.offset):
        offset = written_in.utcoffset(_wall_clock(moment)) or timedelta()
        moment, is_utc = moment._replace(offset=offset.total_seconds()), is_utc_zone(written_in)
    if is_utc and played_in:
        local = _wall_clock(moment).replace(tzinfo=UTC).astimezone(played_in)
        return _moment(local, timed=True) or moment
    return moment


def is_utc_zone(zone: ZoneInfo) -> bool:
    return zone.utcoffset(None) == timedelta()


def _wall_clock(moment: Moment) -> datetime:
    return datetime.fromordinal(int(moment.day)) + timedelta(seconds=moment.time)


def clock_seconds(moment: datetime) -> int:
    """What its own clock shows, in whole seconds, counted as ordinals are."""
    return moment.toordinal() * DAY + moment.hour * 3600 + moment.minute * 60 + moment.second


def iso(day: float, time: float = math.nan, offset: float = math.nan) -> str:
    """Text that `readings` turns back into the same moment."""
    if math.isnan(day):
        return ""
    if math.isnan(time):
        return date.fromordinal(int(day)).isoformat()
    text = _wall_clock(Moment(day, time, offset)).isoformat()
    if math.isnan(offset):
        return text
    hours, minutes = divmod(round(abs(offset) / 60), 60)
    return f"{text}{'-' if offset < 0 else '+'}{hours:02}:{minutes:02}"
