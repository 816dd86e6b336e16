"""A time of day at the end of a cell, with its offset or the name of its zone."""

import re
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from sitegen.basics.names import tidy

# People write EST all year, so each name stands for a place, or for several.
_NAMES_BY_PLACE = {
    "America/New_York": "et est edt eastern",
    "America/Chicago": "ct cst cdt central",
    "America/Denver": "mt mst mdt mountain",
    "America/Phoenix": "mst",
    "America/Los_Angeles": "pt pst pdt pacific",
    "America/Halifax": "ast adt",
    "America/Sao_Paulo": "brt",
    "Europe/London": "bst uk",
    "Europe/Dublin": "ist",
    "Europe/Lisbon": "wet west",
    "Europe/Paris": "cet cest mez mesz",
    "Europe/Athens": "eet eest",
    "Europe/Moscow": "msk",
    "Africa/Johannesburg": "sast",
    "Asia/Jerusalem": "ist idt",
    "Asia/Riyadh": "ast",
    "Asia/Karachi": "pkt",
    "Asia/Kolkata": "ist",
    "Asia/Shanghai": "cst",
    "Asia/Singapore": "sgt hkt",
    "Asia/Seoul": "kst jst",
    "Australia/Perth": "awst",
    "Australia/Adelaide": "acst acdt",
    "Australia/Darwin": "acst",
    "Australia/Sydney": "aest aedt",
    "Australia/Brisbane": "aest",
    "Pacific/Auckland": "nzt nzst nzdt",
}
_NO_ZONE = ("", "local", "localtime", "uhr", "uur", "ko", "h", "hs", "hrs")
CLOCK = re.compile(
    r"(?:(?<=\d)t|,? (?:at )?)(?P<hour>\d\d?)(?=[:h]| ?[ap]\.?m)(?:[:h](?P<minute>\d\d)?)?"
    r"(?::(?P<seconds>\d\d(?:[.,]\d+)?))? ?(?:(?P<half>[ap])\.?m\b\.?)? ?"
    r"(?:(?:utc|gmt)? ?(?P<sign>[-+−])(?P<hours>1[0-4]|0?\d)(?::?(?P<minutes>\d\d))?(?: \(.*\))?"
    r"|\(?(?P<zone>[a-z][a-z/_ -]*?)\)?)?$"
)


def on_day(day: date, clock: re.Match[str], home_zone: ZoneInfo | None) -> datetime:
    """The moment that a match of CLOCK gives. ValueError if there is no such time.

    `home_zone` is the one that settings give, and says which place an ambiguous name means. If
    the name is still in doubt, the moment has no zone, and `zone_doubt` says why.
    """
    hour = int(clock["hour"])
    if clock["half"]:
        hour = hour % 12 + 12 * (clock["half"] == "p")
    of_day = time.fromisoformat(f"{hour:02}:{clock['minute'] or '00'}:{clock['seconds'] or '00'}")
    moment = datetime.combine(day, of_day)
    if clock["sign"]:
        offset = timedelta(hours=int(clock["hours"]), minutes=int(clock["minutes"] or 0))
        return moment.replace(tzinfo=timezone(offset if clock["sign"] == "+" else -offset))
    zones = _zones_named(clock["zone"] or "", moment, home_zone)
    is_clear = len({zone.utcoffset(moment) for zone in zones}) == 1
    return moment.replace(tzinfo=zones[0]) if is_clear else moment


def zone_doubt(text: str) -> str:
    """What is wrong with any zone that a cell names, if its time was read with none."""
    clock = CLOCK.search(tidy(text).casefold())
    name = (clock and clock["zone"]) or ""
    if name.replace(" ", "") in _NO_ZONE:
        return ""
    if places := _places_called(name):
        return (
            f"has the time zone {name.upper()}, which could be {' or '.join(places)}. Say which in "
            f'sitegen.toml, as with timezone = "{places[0]}", or write an offset such as +02:00.'
        )
    return (
        f"has the time zone {name.upper()}, which sitegen does not know. Write an offset such as "
        "+02:00 in its place, or remove it and set timezone in sitegen.toml."
    )


def _zones_named(name: str, moment: datetime, home_zone: ZoneInfo | None) -> list[tzinfo]:
    if name in ("z", "utc", "gmt"):
        return [UTC]
    if home_zone and name in _names_in_use(home_zone, moment.year):
        return [home_zone]
    return [ZoneInfo(place) for place in _places_called(name)]


@cache
def _places_called(name: str) -> list[str]:
    if "/" in name:
        return [place for place in available_timezones() if place.casefold() == name]
    return [place for place, names in _NAMES_BY_PLACE.items() if name in names.split()]


@cache
def _names_in_use(zone: ZoneInfo, year: int) -> set[str]:
    """The names that a zone goes by, in winter and in summer."""
    return {str(zone.tzname(datetime(year, month, 1))).casefold() for month in (1, 7)}
