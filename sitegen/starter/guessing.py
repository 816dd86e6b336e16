"""A mapping for a file that no recipe knows. What its headers cannot tell is left as a choice."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from sitegen import columns
from sitegen.arrays import Array
from sitegen.columns import header_key
from sitegen.names import name_key
from sitegen.problems import listed, quoted
from sitegen.reading import cells, dates
from sitegen.reading.formats.table import Row, Table
from sitegen.reading.rows import DEFAULT_MODEL
from sitegen.starter.proposal import Choice, Proposal

_SAMPLE = 5000
_SIDES = {
    "home": ("home", "h", "1"),
    "draw": ("draw", "tie", "d", "x"),
    "away": ("away", "a", "2", "visitor"),
}
_KINDS = {
    "prob": (
        "prob",
        "probability",
        "p",
        "pr",
        "chance",
        "pct",
        "percent",
        "confidence",
        "conf",
        "wp",
        "%",
    ),
    "odds": ("odds", "price"),
    "moneyline": ("moneyline", "ml"),
    "margin": ("margin", "spread", "line", "handicap", "mov", "diff", "result"),
}
_FILLERS = (
    "win",
    "wins",
    "team",
    "pred",
    "predicted",
    "prediction",
    "forecast",
    "expected",
    "of",
    "by",
    "points",
)
_SCORES = ("home_score", "away_score")


@cache
def usual_headers() -> dict[str, list[str]]:
    return tomllib.loads(
        files(__package__).joinpath("usual_headers.toml").read_text(encoding="utf-8")
    )


def squeezed(header: str) -> str:
    return re.sub(r"[_.]", "", header_key(header))


@dataclass(frozen=True)
class _Column:
    """A column of numbers that may be a forecast."""

    header: str
    model: str
    kind: str
    side: str | None
    values: Array


def _numbers(column: Row) -> Array | None:
    try:
        values = np.array([cells.percentage_or_number(cell) for cell in column[:_SAMPLE] or [""]])
    except ValueError:
        return None
    return values


def _as_forecast(header: str, column: Row) -> _Column | None:
    values = _numbers(column)
    if values is None:
        return None
    words = re.findall(
        r"[A-Z]+(?![a-z])\d{2,}|[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*(?:\d{2,})?|\d+|%", header
    )
    folded = [word.casefold() for word in words]
    kind = next((kind for kind, names in _KINDS.items() if set(folded) & set(names)), None)
    sides = [
        (side, at)
        for at, word in enumerate(folded)
        for side, names in _SIDES.items()
        if word in names
    ]
    # In `model_1_prob` the digit numbers the model; in `elo_prob1` it is the side.
    spelt_out = [pair for pair in sides if len(folded[pair[1]]) > 1]
    after_kind = [
        pair
        for pair in sides
        if pair[1] and folded[pair[1] - 1] in (*_KINDS.get(kind or "", ()), "team")
    ]
    side, side_at = next(iter(spelt_out + after_kind), (None, -1))
    known = values[~np.isnan(values)]
    if kind is None and len(known) and (known % 1).any():
        kind = (
            "prob"
            if known.min() >= 0 and known.max() <= 1
            else "margin"
            if known.min() < 0 < known.max()
            else None
        )
    if kind is None:
        return None
    rest = [
        word
        for at, word in enumerate(words)
        if at != side_at and folded[at] not in (*_KINDS[kind], *_FILLERS)
    ]
    return _Column(header.strip(), "-".join(rest) or DEFAULT_MODEL, kind, side, values)


def guess(table: Table) -> Proposal:
    by_header = {
        header.strip(): column
        for header, column in zip(table.header, table.columns, strict=True)
        if header.strip()
    }
    found = {columns.SYNONYMS.get(header_key(h), header_key(h)): h for h in by_header}
    standard = {name: header for name, header in found.items() if name in columns.STANDARD}
    mapping: dict[str, str] = {}
    for name, usual in usual_headers().items():
        free = {
            squeezed(h): h for h in by_header if h not in (*standard.values(), *mapping.values())
        }
        if name not in standard and (
            header := next((free[word] for word in usual if word in free), None)
        ):
            mapping[name] = header
    if any(
        (values := _numbers(by_header[mapping[name]])) is not None and np.nansum(values % 1)
        for name in _SCORES
        if name in mapping
    ):
        mapping = {
            f"predicted_{name}" if name in _SCORES else name: h for name, h in mapping.items()
        }
    named = standard | mapping
    proposal = Proposal(
        "Proposed from the file's headers: check each line", {"columns": mapping, "models": {}}
    )
    rest = {header: column for header, column in by_header.items() if header not in named.values()}
    teams = {
        name_key(cell)
        for side in ("home", "away")
        if side in named
        for cell in by_header[named[side]]
    }
    candidates = (
        _as_picks(h, column, teams) or _as_forecast(h, column) for h, column in rest.items()
    )
    forecasts = [column for column in candidates if column]
    _place_forecasts(proposal, forecasts, named, _margins(by_header, named))
    if "model" in mapping and not forecasts and named.keys().isdisjoint(columns.FORECAST):
        del mapping["model"]
    _ask_about_the_rest(proposal, by_header, named, forecasts)
    return proposal


def _as_picks(header: str, column: Row, teams: set[str]) -> _Column | None:
    """A column of team names is a tipster's, unless it is called the winner or the like."""
    names = set(map(name_key, column)) - {""}
    if (
        not names
        or not names <= teams
        or re.search("win|won|los|result|team|venue|fav", header_key(header))
    ):
        return None
    return _Column(header, header, "pick", None, np.empty(0))


def _margins(by_header: dict[str, Row], named: dict[str, str]) -> Array | None:
    home, away = (_numbers(by_header[named[name]]) if name in named else None for name in _SCORES)
    return None if home is None or away is None else home - away


def _place_forecasts(
    proposal: Proposal, forecasts: Sequence[_Column], named: dict[str, str], margins: Array | None
) -> None:
    one_model = "model" in named or all(column.model == DEFAULT_MODEL for column in forecasts)
    if not one_model and (own := [name for name in named if name in columns.FORECAST]):
        # Once any model has a table, only the columns named in tables are predictions.
        proposal.source["models"][DEFAULT_MODEL] = {name: named[name] for name in own}
    for column in forecasts:
        where = ("columns",) if one_model else ("models", column.model)
        if margins is not None and np.array_equal(
            np.abs(column.values), np.abs(margins), equal_nan=True
        ):
            continue  # the result again, not a forecast
        table = (
            proposal.source["columns"]
            if one_model
            else proposal.source["models"].setdefault(column.model, {})
        )
        name = _certain_name(column, margins, has_picks="pick" in named)
        if name and name not in table and not (one_model and name in named):
            table[name] = column.header
            if name == "home_prob" and not column.side:
                proposal.assumptions.append(
                    f"{quoted(column.header)} is taken as the home side's chance."
                )
        else:
            proposal.choices.setdefault(where, []).append(
                _choice(column, may_be_result=one_model and margins is None)
            )


def _certain_name(column: _Column, margins: Array | None, has_picks: bool) -> str | None:
    if column.kind == "pick":
        return "pick"
    key = header_key(column.header)
    if column.kind == "margin":
        return next(
            (name for name in ("predicted_margin", "home_spread") if key.endswith(name)), None
        )
    if column.side:
        name = f"{column.side}_{column.kind}"
        return name if name in columns.FORECAST else None
    known = column.values[~np.isnan(column.values)]
    even = 50 if known.max(initial=0) > 1 else 0.5
    # It could be the favourite's chance if it never falls below even, or the pick's.
    if column.kind != "prob" or has_picks or not (known < even).any():
        return None
    if margins is None:
        return "home_prob"
    lean = np.nan_to_num((column.values - known.mean()) * (margins - np.nanmean([*margins, 0])))
    # A home side's chance follows the results: plainly, given enough of them.
    standard_errors = 2 if np.count_nonzero(lean) >= 100 else -1.5
    return "home_prob" if lean.sum() >= standard_errors * np.sqrt(lean @ lean) else None


def _choice(column: _Column, may_be_result: bool) -> Choice:
    header = column.header
    if column.kind == "pick":
        return Choice(f"is {quoted(header)} the pick?", [("pick", header, "yes")])
    if column.kind != "margin":
        return Choice(
            f"whose {column.kind} is {quoted(header)}? The favourite's cannot be used.",
            [(f"{side}_{column.kind}", header, f"the {side} side's") for side in ("home", "away")],
        )
    options: list[tuple[str, object, str]] = [
        ("predicted_margin", header, "a forecast of home minus away: 3.5 means home by 3.5"),
        ("home_spread", header, "a handicap, or away minus home: -3.5 means home by 3.5"),
    ]
    options += [("actual_margin", header, "the result, home minus away")] * may_be_result
    return Choice(
        f"whose margin is {quoted(header)}, and with which sign? The favourite's cannot be used.",
        options,
    )


def _ask_about_the_rest(
    proposal: Proposal,
    by_header: dict[str, Row],
    named: dict[str, str],
    forecasts: Sequence[_Column],
) -> None:
    chances = [
        column.values
        for column in forecasts
        if column.kind == "prob" and column.side in (None, "home")
    ]
    chances += [
        values
        for h in [named.get("home_prob")]
        if h and (values := _numbers(by_header[h])) is not None
    ]
    if chances and all((values > 1).sum() > (values <= 1).sum() for values in chances):
        proposal.source["percent"] = True
    if "date" in named:
        both = [dates.readings(cell, None) for cell in set(by_header[named["date"]])]
        if all(day and month for day, month in both) and any(day != month for day, month in both):
            options: list[tuple[str, object, str]] = [
                ("date_format", "%d/%m/%Y", "day first"),
                ("date_format", "%m/%d/%Y", "month first"),
            ]
            proposal.choices[()] = [Choice("which way round are the dates?", options)]
    unused = [
        h
        for h in by_header
        if h not in named.values() and h not in (column.header for column in forecasts)
    ]
    for header in unused if "home_score" in named else ():
        states = sorted(set(by_header[header]) - {""})
        if header_key(header) in ("status", "state") and 1 < len(states) < 9:
            question = f"which {header} marks a real result? Other rows' scores are placeholders."
            proposal.choices.setdefault((), []).append(
                Choice(question, [("played", {header: state}, "only these") for state in states])
            )
    needed = (
        []
        if "match_id" in named
        else ["home", "away", *([] if {"season", "round"} <= named.keys() else ["date"])]
    )
    for name in needed:
        if name not in named:
            texts = [h for h in unused if _numbers(by_header[h]) is None][:6]
            proposal.choices.setdefault(("columns",), []).append(
                Choice(
                    f"which column is {name}?",
                    [(name, h, f"such as {quoted(by_header[h][0])}") for h in texts],
                )
            )
    if not forecasts and named.keys().isdisjoint((*columns.FORECAST, *columns.RESULT)):
        proposal.assumptions.append(
            "No score or prediction column was recognised, so it is taken as fixtures."
        )
    if unused:
        proposal.notes.append(f"Not used, and never published: {listed(unused, 12)}.")
