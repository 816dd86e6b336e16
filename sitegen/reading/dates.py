"""One cell of text as a date, with a time of day and an offset where it has them."""

import math
import re
import unicodedata
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from sitegen.basics.names import tidy
from sitegen.reading.cells import MISSING
from sitegen.reading.clocks import CLOCK, on_day

DAY = 86_400
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_SAMPLE = datetime(2033, 11, 22)
_SERIAL = re.compile(r"([3-9]\d{3}|[1-7]\d{4})([.,]\d+)?")
_UNIX_TIME = re.compile(r"(1\d{9})(?:\d{3}|\.\d+)?")
_IN_A_FILES_NAME = re.compile(r"(\d{4}-?\d\d-?\d\d)[T_-](\d\d(?:[-_.h]?\d\d){1,2}Z?)")
# In a column of times, where they cannot be taken for part of a date.
_SHORT_TIME = re.compile(r"(?:([01]?\d|2[0-3])\.|([01]\d|2[0-3]))([0-5]\d)(?![\d.,:/-])")
_SHARE_OF_A_DAY = re.compile(r"0\.(\d{3,}|7?5)")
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


type Readings = tuple[Moment | None, Moment | None]


def readings(text: str, date_format: str | None, zone: ZoneInfo | None = None) -> Readings:
    """The cell read day-first and month-first, with None for a reading that does not fit.

    `zone` is the one that settings give, which says what a name such as IST means.
    """
    text = unicodedata.normalize("NFKC", tidy(text))
    if text.casefold() in MISSING or text == "NaT":
        return NO_MOMENT, NO_MOMENT
    if moment := _in_a_fixed_form(text, date_format):
        return moment, moment
    clock = CLOCK.search(text.casefold())
    if not clock:
        return _in_words(text.casefold(), date_format)

    def at_that_time(day: Moment | None) -> Moment | None:
        if day is None or math.isnan(day.day):
            return None
        with suppress(ValueError):
            return _moment(on_day(date.fromordinal(int(day.day)), clock, zone), timed=True)
        return None

    day_first, month_first = readings(clock.string[: clock.start()], date_format, zone)
    return at_that_time(day_first), at_that_time(month_first)


def _in_a_fixed_form(text: str, date_format: str | None) -> Moment | None:
    """Reads a date as `date_format` says, or as a spreadsheet's, a Unix time or ISO 8601."""
    if date_format and (stated := _try(text, (date_format,))):
        midnight, afternoon = _SAMPLE, _SAMPLE.replace(hour=13)
        return _moment(stated, timed=f"{midnight:{date_format}}" != f"{afternoon:{date_format}}")
    if serial := _SERIAL.fullmatch(text):
        seconds = round(float(text.replace(",", ".")) * DAY)
        return _moment(_SPREADSHEET_EPOCH + timedelta(seconds=seconds), bool(serial[2]))
    if epoch := _UNIX_TIME.fullmatch(text):
        return _moment(datetime.fromtimestamp(int(epoch[1]), UTC), timed=True)
    if stamp := _IN_A_FILES_NAME.fullmatch(text):
        text = f"{stamp[1]}T{re.sub('[-_.h]', '', stamp[2])}"
    with suppress(ValueError):
        return _moment(datetime.fromisoformat(text), timed=len(text) > 10)
    return None


def _in_words(text: str, date_format: str | None) -> Readings:
    """A date with no time, as a person writes one."""
    written = _FILLER.sub("", text)
    words = " ".join(re.findall(r"\d+|[^\W\d_]+", written))
    plain = _try(words, _UNAMBIGUOUS)
    day_first = plain or _try(words, _DAY_FIRST)
    month_first = plain or (day_first if "." in written else _try(words, _MONTH_FIRST))
    if date_format and not plain:
        # Spreadsheets change a year's digits and the separator, but keep the order.
        order = tuple(re.findall("11|22|33", f"{_SAMPLE:{date_format}}"))
        by_order = {("22", "11", "33"): day_first, ("11", "22", "33"): _try(words, _MONTH_FIRST)}
        day_first = month_first = by_order.get(order)
    one, other = (_moment(day, False) if day else None for day in (day_first, month_first))
    return one, other


def with_clock_time(day: str, time: str) -> str:
    """A date cell and a time cell as one, if the second is a time of day and the first has none.

    A time is joined even if it cannot be read whole, so that it is refused and not lost.
    """
    time, day = tidy(time), re.sub(r"[ T]00:00:00(\.0+)?$", "", day.strip())
    if _SHARE_OF_A_DAY.fullmatch(time) and (minutes := round(float(time) * 24 * 60, 1)) % 5 == 0:
        time = f"{minutes // 60:.0f}:{minutes % 60:02.0f}"
    elif (short := _SHORT_TIME.match(time)) and not time.startswith("0."):
        time = short.expand(r"\1\2:\3") + time[short.end() :]
    clock = re.search(r"(?i)(?<![\d:.])([01]?\d|2[0-3])([:h]\d\d|h\b| ?[ap]\.?m\b)", time)
    if not clock or ":" in day or day.casefold() in MISSING or _UNIX_TIME.fullmatch(day):
        return day
    return f"{day} {time[clock.start() :]}"


def _try(text: str, formats: tuple[str, ...]) -> datetime | None:
    for format in formats:
        with suppress(ValueError):
            parsed = datetime.strptime(text, format)
            if "%y" in format and parsed.year > date.today().year + 10:
                return parsed.replace(year=parsed.year - 100)
            return parsed
    return None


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
