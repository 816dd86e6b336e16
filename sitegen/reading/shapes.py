"""Cells that hold two things, or half of one, rewritten as sitegen's own columns of text."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping

from sitegen.basics.names import name_key, tidy
from sitegen.reading.cells import identifier, plain_label
from sitegen.reading.dates import with_clock_time
from sitegen.reading.formats.table import Row
from sitegen.reading.sides import SideReader
from sitegen.reading.voids import went_to_extra_time
from sitegen.settings.config import Source
from sitegen.targets.sides import AWAY, HOME

Cells = dict[str, Row]
_AT = re.compile(r"\s*@\s*|[ _]at[ _]", re.IGNORECASE)
_VERSUS = (
    re.compile(r"[ _](?:vs?\.?|versus|gegen|contra|contre|tegen)[ _]|-vs-", re.IGNORECASE),
    re.compile(r" [-–—x×:] "),
    re.compile(r"[-–—]"),
)
_SCORE = re.compile(
    r"(?P<one>\D.*?)?\s*\b(?P<first>\d{1,3}(?:\.\d+)?)\s*[-–—:x,]\s*(?P<two>\D.*?)?\s*"
    r"(?P<second>\d{1,3}(?:\.\d+)?)\b(?P<after>[^\d(]*)(?:\(.*\)\D*)?"
)
_IN_BRACKETS = re.compile(r"\((?:(?:ft|90'?) *:? +)?(\d+) ?[-–:] ?(\d+)[),;]", re.IGNORECASE)
_SCORE_COLUMNS = {
    "score": ("home_score", "away_score"),
    "regular_score": ("regular_home_score", "regular_away_score"),
    "predicted_score": ("predicted_home_score", "predicted_away_score"),
}


def each_distinct(rewrite: Callable[..., str], *columns: Row) -> Row:
    rows = list(zip(*columns, strict=True))
    new = {row: rewrite(*row) for row in set(rows)}
    return [new[row] for row in rows]


def split_fixture(text: str, away_first: bool = False) -> tuple[str, str]:
    """Home and away from `A v B` or `B @ A`. A cell that is neither is left whole, as home."""
    if len(parts := _AT.split(text)) == 2:
        return parts[1], parts[0]
    for versus in _VERSUS:
        if len(parts := versus.split(text)) == 2:
            return (parts[1], parts[0]) if away_first else (parts[0], parts[1])
    return text, ""


def split_score(text: str, home: str, away: str, side_of: SideReader) -> tuple[str, str, int]:
    """The two scores as written, and the first's side if it is named: `Owls 24-17 Bats`."""
    between = tidy(text).removeprefix(f"{home} ").removesuffix(f" {away}")
    # The teams' own names may hold digits.
    if home and f"{home} {between} {away}" == tidy(text) and _SCORE.fullmatch(between[:200]):
        return *split_score(between, "", "", side_of)[:2], HOME
    found = _SCORE.fullmatch(tidy(text)[:200])
    if not found:
        return text, text, 0
    one, two = (
        side_of(name, home, away) for name in (found["one"] or "", found["two"] or found["after"])
    )
    first = HOME if one == HOME or two == AWAY else AWAY if one == AWAY or two == HOME else 0
    is_named = len((found["one"] or "").strip()) > 1
    return found["first"], found["second"], first * is_named


def regular_score_in(text: str) -> str:
    """The score before extra time, from a cell such as `1-2 aet (1-1)`; or nothing."""
    whole, part = _SCORE.fullmatch(tidy(text)[:200]), _IN_BRACKETS.search(text)
    if not (whole and part and went_to_extra_time(text)):
        return ""
    # A shoot-out's goals are no part of the final score, and so can be more than it.
    if int(part[1]) > float(whole["first"]) or int(part[2]) > float(whole["second"]):
        return ""
    return f"{whole['one'] or ''} {part[1]}-{part[2]}"


def reshaped(
    cells: Cells, source: Source, aliases: Mapping[str, list[str]]
) -> tuple[Cells, dict[str, str]]:
    """The new cells, and which of the old columns each new one was made from."""
    cells, origin = dict(cells), {}

    def add(names: tuple[str, ...], made_from: str, pairs: list[tuple[str, ...]]) -> None:
        for at, name in enumerate(names):
            if name not in cells:
                cells[name], origin[name] = [pair[at] for pair in pairs], made_from

    _add_sides(cells, source, add)
    if "score" in cells and any(map(regular_score_in, set(cells["score"]))):
        add(("regular_score",), "score", [(regular_score_in(cell),) for cell in cells["score"]])
    for name in [name for name in _SCORE_COLUMNS if name in cells]:
        first = source.first.get("predicted_score" if name == "predicted_score" else "score")
        names, pairs = _scores(name, cells, first or "home", SideReader(aliases))
        add(names, name, pairs)
    if {"date", "time"} <= cells.keys():
        cells["date"] = each_distinct(with_clock_time, cells["date"], cells["time"])
    return cells, origin


def _add_sides(cells: Cells, source: Source, add: Callable[..., None]) -> None:
    """Adds home and away: from a fixture, from a winner and a loser, or from a row for each."""
    if "fixture" in cells:
        away_first = source.first.get("fixture") == "away"
        split = {text: split_fixture(text, away_first) for text in set(cells["fixture"])}
        add(("home", "away"), "fixture", [split[text] for text in cells["fixture"]])
    if {"winner", "loser"} <= cells.keys() and "home" not in cells:
        pairs = zip(cells["winner"], cells["loser"], strict=True)
        add(("home", "away", "no_home"), "winner", [(*pair, "true") for pair in pairs])
    if {"home", "at_home"} <= cells.keys() and "away" not in cells:
        partner = _partners(cells)
        for own, other in ("home", "away"), *_SCORE_COLUMNS.values():
            if own in cells:
                add((other,), own, [(cells[own][at] if at >= 0 else "",) for at in partner])


def _scores(
    name: str, cells: Cells, first: str, side_of: SideReader
) -> tuple[tuple[str, ...], list[tuple[str, ...]]]:
    blank = [""] * len(cells[name])
    rows = list(zip(cells[name], cells.get("home", blank), cells.get("away", blank), strict=True))
    split: dict[tuple[str, ...], tuple[str, ...]] = {}
    for row in set(rows):
        one, other, side = split_score(*row, side_of)
        split[row] = (
            (other, one) if side == AWAY or (not side and first == "away") else (one, other)
        )
    pairs = [split[row] for row in rows]
    if first != "winner" or name == "regular_score":
        return _SCORE_COLUMNS[name], pairs
    if name == "score":
        return ("winner_score", "loser_score"), pairs
    # The pick's predicted score comes first, so the gap is the pick's margin.
    gaps = (
        f"{float(a) - float(b):.10g}" if a != b else "0" if a[:1].isdigit() else a for a, b in pairs
    )
    return ("pick_margin",), [(gap,) for gap in gaps]


def _partners(cells: Cells) -> list[int]:
    """Each row's partner, where a row is one team: the other with its id, or else the next."""
    filled = [at for at, team in enumerate(cells["home"]) if team.strip()]
    matches: dict[object, list[int]] = defaultdict(list)
    for position, at in enumerate(filled):
        model = cells["model"][at] if "model" in cells else ""
        key = identifier(cells["match_id"][at]) if "match_id" in cells else position // 2
        matches[key, model].append(at)
    partner = [-1] * len(cells["home"])
    for one, *others in matches.values():
        if len(others) == 1 and cells["at_home"][one] != cells["at_home"][others[0]]:
            partner[one], partner[others[0]] = others[0], one
    return partner


def cell_key(text: str) -> str:
    """Equal for a cell and the value that a setting gives for it."""
    return name_key(plain_label(text))
