"""Matches with each model's forecast in plain words, such as "Capstan 86%, by 14.7"."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sitegen.arrays import Array, ratio, run_starts
from sitegen.figures.data import Cell, Round
from sitegen.figures.view import Labels
from sitegen.matching.forecasts import DERIVED, MADE, favoured
from sitegen.matching.times import Times
from sitegen.reading.dates import DAY
from sitegen.reading.sides import AWAY, DRAW, HOME
from sitegen.wording import percent, spoken, spoken_time

MOST_IN_VIEW = 4  # with more models, a match shows their consensus, and each is a tap away
MOST_CALLS = 5000  # on one page
UPSET = 1 / 3  # the most that the models gave the winner
_MARKS = {1: ("right", "✓ "), 0: ("wrong", "✗ "), 0.5: ("half", "½ ")}
_UNMARKED = "", ""


class Call(NamedTuple):
    """One forecast. `home` and `draw` are chances in per cent, for its bar."""

    model: str
    text: str
    notes: str  # in small print
    look: str  # right, wrong or half
    home: int | None
    draw: int


class Match(NamedTuple):
    home: Cell
    away: Cell
    between: str  # such as 24–17, beat or v
    after: str  # such as " by 7"
    winner: int  # HOME, AWAY or 0
    when: str
    is_upset: bool
    calls: Sequence[Call]
    consensus: Call | None = None
    round: Round | None = None  # if the list is of more than one


@dataclass(frozen=True)
class Matches:
    """One with no matches is false, and is not shown. `heads` names the models, in order."""

    label: str
    matches: Sequence[Match]
    heads: Mapping[str, Cell]
    on_paper: bool = False

    def __bool__(self) -> bool:
        return bool(self.matches)

    @property
    def marks(self) -> str:
        """Those that need explaining, with | for a bar and = for one that has a draw."""
        calls = [call for match in self.matches for call in (*match.calls, match.consensus) if call]
        text = "".join([call.text for call in calls])
        has_bar, has_draw = any(c.home is not None for c in calls), any(c.draw for c in calls)
        return "".join(mark for mark in "✓✗½†" if mark in text) + "|" * has_bar + "=" * has_draw

    def first(self, count: int) -> "Matches":
        return replace(self, matches=self.matches[:count])

    def in_brief(self, count: int) -> "Matches":
        """The first few, with only the consensus of any that have one."""
        brief = [m._replace(calls=()) if m.consensus else m for m in self.matches[:count]]
        return replace(self, matches=brief)

    def in_parts(self) -> list["Matches"]:
        """Each small enough for a page."""
        size = MOST_CALLS // (len(self.heads) + MOST_IN_VIEW)
        starts = range(0, len(self.matches), size)
        return [replace(self, matches=self.matches[first : first + size]) for first in starts]


def likeliest(home: Array, draw: Array) -> tuple[Array, Array]:
    """The outcome with the greatest chance (HOME, AWAY, DRAW, or 0 for none), and that chance."""
    draw = np.nan_to_num(draw)
    away = np.round(1 - home - draw, 12).clip(0)
    is_draw = favoured(draw - np.maximum(home, away)) > 0
    return np.where(is_draw, DRAW, favoured(home - away)), np.where(
        is_draw, draw, np.maximum(home, away)
    )


class Forecasts:
    """Puts any rows of the dataset's table of forecasts into words."""

    def __init__(self, labels: Labels) -> None:
        self._labels, self._table = labels, labels.analysis.dataset.forecasts
        names = (
            "match",
            "model",
            "home_prob",
            "draw_prob",
            "margin",
            "pick",
            "hindsight",
            *DERIVED,
        )
        self._columns = {name: self._table[name].to_numpy() for name in names}
        self._stamps = _stamps(labels)
        margins = np.abs(self._table["margin"].dropna())
        self.margin_spec = ".2f" if len(margins) and margins.quantile(0.95) < 3 else ".1f"
        self._outcome = labels.analysis.matches["outcome"].to_numpy()

    def matches(self, rows: Array, credits: Array | None = None, many: bool = False) -> list[Match]:
        """A match's rows are adjacent. `credits` are what each was worth as a pick."""
        if not len(rows):
            return []
        own = {name: values[rows] for name, values in self._columns.items()}
        starts = np.flatnonzero(run_starts(own["match"]))
        positions, bounds = own["match"][starts], [*starts.tolist(), len(rows)]
        teams = [*map(self._labels.teams, positions.tolist())]
        each = [teams[at] for at in (np.cumsum(run_starts(own["match"])) - 1).tolist()]
        calls = self._calls(own, each, np.full(len(rows), np.nan) if credits is None else credits)
        if self._stamps is not None:
            calls = [
                call._replace(notes=" · ".join(filter(None, (call.notes, stamp))))
                for call, stamp in zip(calls, self._stamps[rows].tolist(), strict=True)
            ]
        mean = _means(own, starts)
        outcome = self._outcome[positions]
        gave = np.where(
            outcome == 1,
            mean["home_prob"],
            1 - mean["home_prob"] - np.nan_to_num(mean["draw_prob"]),
        )
        winner = favoured(outcome - 0.5)
        is_upset = (gave <= UPSET * (1 - np.nan_to_num(mean["draw_prob"]))) & (winner != 0)
        agreed = self._consensus(own, mean, starts, teams) if many else [None] * len(starts)
        labels = self._labels
        return [
            Match(
                labels.team(home),
                labels.team(away),
                *labels.result_words(match),
                won,
                spoken(labels.day[match]),
                upset,
                calls[first:last],
                consensus if last - first > MOST_IN_VIEW else None,
            )
            for match, (home, away), won, upset, (first, last), consensus in zip(
                positions.tolist(),
                teams,
                winner.tolist(),
                is_upset.tolist(),
                pairwise(bounds),
                agreed,
                strict=True,
            )
        ]

    def _calls(
        self, own: Mapping[str, Array], teams: Sequence[tuple[str, str]], credits: Array
    ) -> list[Call]:
        home, draw = own["home_prob"], own["draw_prob"]
        columns = (
            *(own[name] for name in ("model", "margin", "pick", *DERIVED)),
            *(home, draw, *likeliest(home, draw), favoured(own["margin"]), credits),
        )
        calls, spec = [], self.margin_spec
        for (
            first,
            second,
        ), model, margin, pick, p_derived, m_derived, p, d, side, chance, by, credit in zip(
            teams, *(column.tolist() for column in columns), strict=True
        ):
            names = {HOME: first, AWAY: second, DRAW: "Draw", 0: "Even at"}
            text = notes = ""
            if has_chance := not math.isnan(p):
                text = f"{names[side]} {percent(chance)}{'†' if p_derived else ''}"
            if not math.isnan(margin):
                said = f"by {abs(margin):{spec}}" if by else "level on points"
                who = f"{names[by]} " if by and by != side else ""
                text += f"{', ' if text else ''}{who}{said}{'†' if m_derived else ''}"
            if pick and (not text or pick != (side or by)):
                picked = "a draw" if pick == DRAW else names.get(pick, "a side")
                text = f"{text}; picks {picked}" if text else f"Picks {picked}"
            if has_draw := has_chance and not math.isnan(d):
                rest = (
                    (HOME, first, p),
                    (DRAW, "draw", d),
                    (AWAY, second, max(round(1 - p - d, 12), 0)),
                )
                notes = ", ".join(f"{name} {percent(q)}" for end, name, q in rest if end != side)
            look, mark = _MARKS.get(credit, _UNMARKED)
            bar = round(100 * p) if has_chance else None
            calls.append(
                Call(model, mark + text, notes, look, bar, round(100 * d) if has_draw else 0)
            )
        return calls

    def _consensus(
        self,
        own: Mapping[str, Array],
        mean: dict[str, Array],
        starts: Array,
        teams: Sequence[tuple[str, str]],
    ) -> list[Call | None]:
        """The mean forecast, with how many models agree with it and how far they range."""
        leans = own["pick"].clip(AWAY, HOME) * (own["pick"] != DRAW)
        chances = 2 * own["home_prob"] + np.nan_to_num(own["draw_prob"]) - 1
        for other in chances, own["margin"]:
            leans = np.where(leans == 0, favoured(other), leans)
        counted, match = ~own["hindsight"], np.cumsum(run_starts(own["match"])) - 1
        side = favoured(2 * mean["home_prob"] + np.nan_to_num(mean["draw_prob"]) - 1)
        for other in (
            mean["margin"],
            np.add.reduceat(leans * counted, starts, dtype=int),
            np.ones(len(starts)),
        ):
            side = np.where(side == 0, favoured(other), side)
        away = np.round(1 - own["home_prob"] - np.nan_to_num(own["draw_prob"]), 12).clip(0)
        given = np.where(counted, np.where(side[match] == HOME, own["home_prob"], away), np.nan)
        figures = (
            side,
            np.add.reduceat(counted & (leans == side[match]), starts, dtype=int),
            np.add.reduceat(counted, starts, dtype=int),
            np.fmin.reduceat(given, starts),
            np.fmax.reduceat(given, starts),
        )
        none = np.zeros(len(starts), dtype=int)
        plain = mean | {"model": none, **dict.fromkeys(DERIVED, none)}
        plain["pick"] = side * (np.isnan(mean["home_prob"]) & np.isnan(mean["margin"]))
        found: list[Call | None] = []
        for call, pair, lean, agree, count, low, high in zip(
            self._calls(plain, teams, np.full(len(starts), np.nan)),
            teams,
            *(f.tolist() for f in figures),
            strict=True,
        ):
            spread = f"{agree} of {count} favour {pair[lean == AWAY]}."
            spread += f" They give it {percent(low)} to {percent(high)}." if low < high else ""
            notes = f"{call.notes[:1].upper()}{call.notes[1:]}. {spread}" if call.notes else spread
            found.append(call._replace(notes=notes) if count else None)
        return found


def _stamps(labels: Labels) -> Array | None:
    """When each forecast went on record. One from before the record began says nothing."""
    if not labels.analysis.has_record:
        return None
    table = labels.analysis.dataset.forecasts
    recorded, instant = table["recorded"].to_numpy(), Times.of(table, MADE).instant
    instants, which = np.unique(np.where(recorded, instant, np.nan), return_inverse=True)
    times = [f"on record {spoken_time(one)}".strip() for one in instants.tolist()]
    is_before = labels.day[table["match"]] < np.fmin.reduce(instants, initial=np.inf) // DAY
    return np.where(
        recorded, np.array(times, dtype=object)[which], np.where(is_before, "", "not on record")
    )


def _means(own: Mapping[str, Array], starts: Array) -> dict[str, Array]:
    """For each match, over the models that had no hindsight."""

    def mean(values: Array) -> Array:
        known = ~np.isnan(values) & ~own["hindsight"]
        totals = np.add.reduceat(np.where(known, values, 0), starts)
        return ratio(totals, np.add.reduceat(known, starts, dtype=int))

    # A model that gives a draw no chance of its own has half of it in each side's.
    draw = mean(own["draw_prob"])
    home = mean(own["home_prob"] + np.nan_to_num(own["draw_prob"]) / 2) - np.nan_to_num(draw) / 2
    return {"home_prob": home.clip(0, 1), "draw_prob": draw, "margin": mean(own["margin"])}
