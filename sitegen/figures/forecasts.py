"""Lists of matches, each with its result and every model's forecast."""

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from itertools import pairwise, repeat
from typing import NamedTuple

import numpy as np

from sitegen.basics.arrays import Array, codes, or_zero, ratio, records, run_starts
from sitegen.basics.wording import percent, spoken, spoken_time
from sitegen.figures.calls import Words, away_chance, each, in_words, likeliest
from sitegen.figures.data import BLANK, Cell, Round
from sitegen.figures.view import Labels
from sitegen.matching.forecasts import DERIVED, MADE, favoured
from sitegen.matching.times import Times
from sitegen.reading.dates import DAY
from sitegen.reading.sides import AWAY, DRAW, HOME

MOST_IN_VIEW = 4  # with more models, a match shows their consensus, and each is a tap away
MOST_CALLS = 4000  # on one page
UPSET = 1 / 3  # the most that the models gave the winner
# By twice what a pick was worth. The last is for one that is not scored.
_LOOKS = np.array(["wrong", "half", "right", ""], dtype=object)
_SIGNS = np.array(["✗ ", "½ ", "✓ ", ""], dtype=object)
_SAID = ("match", "home_prob", "draw_prob", "margin", "pick", "hindsight", *DERIVED)


class Call(NamedTuple):
    """One forecast. `home` and `draw` are chances in per cent, for its bar."""

    model: str  # its name, unless it is the only one
    swatch: int | str | None
    look: str  # right, wrong or half
    text: str
    notes: str  # in small print
    home: int | None
    draw: int


class Marks(NamedTuple):
    """Which are used, and so need explaining."""

    bar: bool
    draw: bool
    tick: bool
    half: bool
    derived: bool

    @staticmethod
    def of(*lists: Matches) -> Marks:
        return _together(frozenset([match.marks for one in lists for match in one.matches]))


@cache
def _together(used: frozenset[Marks]) -> Marks:
    return Marks(*map(any, zip(*used, [False] * len(Marks._fields), strict=True)))


class Match(NamedTuple):
    home: Cell
    away: Cell
    between: str  # such as 24–17, beat or v
    after: str  # such as " by 7"
    winner: int  # HOME, AWAY or 0
    when: str
    is_upset: bool
    calls: Sequence[Call]
    consensus: Call | None
    marks: Marks
    round: Round | None  # if the list is of more than one


class Matches(NamedTuple):
    """One with no matches is false, and is not shown."""

    label: str
    matches: Sequence[Match]
    on_paper: bool = False

    def __bool__(self) -> bool:
        return bool(self.matches)

    @property
    def key(self) -> Marks:
        return Marks.of(self)

    def first(self, count: int) -> Matches:
        return self._replace(matches=self.matches[:count])

    def in_brief(self, count: int) -> Matches:
        """The first few, with only the consensus of any that have one."""
        brief = [m._replace(calls=()) if m.consensus else m for m in self.matches[:count]]
        return self._replace(matches=brief)

    def in_parts(self) -> list[Matches]:
        """Each small enough for a page."""
        size = MOST_CALLS // (max([len(match.calls) for match in self.matches]) + MOST_IN_VIEW)
        if size >= len(self.matches):
            return [self]
        starts = range(0, len(self.matches), size)
        return [Matches(self.label, self.matches[at : at + size], self.on_paper) for at in starts]


class Forecasts:
    """Puts any rows of the dataset's table of forecasts into words."""

    def __init__(self, labels: Labels) -> None:
        self._labels, table = labels, labels.analysis.dataset.forecasts
        self._columns = {name: table[name].to_numpy() for name in _SAID}
        self._model, self._stamps = codes(table["model"]), _stamps(labels)
        margins = np.abs(table["margin"].dropna())
        spec = ".2f" if len(margins) and margins.quantile(0.95) < 3 else ".1f"
        self._margin_words = lru_cache(4096)(
            lambda margin: f"by {margin:{spec}}" if margin else "level on points"
        )
        self._outcome = labels.analysis.matches["outcome"].to_numpy()

    def matches(
        self, rows: Array, heads: Mapping[str, Cell], credits: Array | None = None
    ) -> list[Match]:
        """A match's rows are adjacent. `heads` names every model of the list, and `credits` are
        what each forecast was worth as a pick."""
        if not len(rows):
            return []
        own, labels = {name: values[rows] for name, values in self._columns.items()}, self._labels
        is_start = run_starts(own["match"])
        starts, match = np.flatnonzero(is_start), np.cumsum(is_start) - 1
        positions = own["match"][starts]
        teams = labels.teams_of(positions)
        words = in_words(own, teams[match, 0], teams[match, 1], self._margin_words)
        worth = np.full(len(rows), -1) if credits is None else np.fmax(credits * 2, -1).astype(int)
        calls = self._calls(rows, heads, words, worth)
        used = [~np.isnan(own["home_prob"]), words.draw > 0, worth % 2 == 0, worth == 1]
        used.append(own["prob_derived"] | own["margin_derived"])
        mean, winner = _means(own, starts), favoured(self._outcome[positions] - 0.5)
        no_draw = 1 - or_zero(mean["draw_prob"])
        gave = np.where(winner == HOME, mean["home_prob"], no_draw - mean["home_prob"])
        bounds = [*starts.tolist(), len(rows)]
        is_many = np.diff(bounds) > MOST_IN_VIEW
        agreed = self._consensus(own, mean, starts, teams) if is_many.any() else is_many
        return records(
            Match,
            *(map(labels.team, side) for side in teams.T.tolist()),
            *zip(*map(labels.result_words, positions.tolist()), strict=True),
            winner,
            each(spoken, labels.day[positions]),
            (gave <= UPSET * no_draw) & (winner != 0),
            [calls[first:last] for first, last in pairwise(bounds)],
            np.where(is_many, agreed, np.array(None)),
            records(Marks, *np.logical_or.reduceat(used, starts, axis=1)),
            repeat(None),
        )

    def _calls(
        self, rows: Array, heads: Mapping[str, Cell], words: Words, worth: Array
    ) -> list[Call]:
        named = [heads.get(model, BLANK) for model in self._labels.analysis.models]
        names = [head.text + "".join(f" ({note})" for note in head.notes) for head in named]
        labels = np.array([names, [head.swatch for head in named]], dtype=object)
        labels[0] *= len(heads) > 1
        notes = words.notes
        if self._stamps is not None:
            stamps = self._stamps[rows]
            notes = np.where((notes != "") & (stamps != ""), notes + " · ", notes) + stamps
        text = _SIGNS[worth] + words.text
        return records(Call, *labels[:, self._model[rows]], _LOOKS[worth], text, notes, *words[2:])

    def _consensus(
        self, own: Mapping[str, Array], mean: dict[str, Array], starts: Array, teams: Array
    ) -> Array:
        """The mean forecast, with how many models agree with it and how far they range."""
        leans = own["pick"].clip(AWAY, HOME) * (own["pick"] != DRAW)
        chances = 2 * own["home_prob"] + or_zero(own["draw_prob"]) - 1
        for other in chances, own["margin"]:
            leans = np.where(leans == 0, favoured(other), leans)
        counted, match = ~own["hindsight"], np.cumsum(run_starts(own["match"])) - 1
        side = favoured(2 * mean["home_prob"] + or_zero(mean["draw_prob"]) - 1)
        for other in mean["margin"], np.add.reduceat(leans * counted, starts, dtype=int):
            side = np.where(side == 0, favoured(other), side)
        is_split, side = side == 0, np.where(side == 0, HOME, side)
        away = away_chance(own["home_prob"], own["draw_prob"])
        given = np.where(counted, np.where(side[match] == HOME, own["home_prob"], away), np.nan)
        figures = (
            side,
            np.add.reduceat(counted & (leans == side[match]), starts, dtype=int),
            np.add.reduceat(counted, starts, dtype=int),
            np.fmin.reduceat(given, starts),
            np.fmax.reduceat(given, starts),
        )
        plain = mean | dict.fromkeys(DERIVED, np.zeros(len(starts), dtype=bool))
        plain["pick"] = side * ~is_split * (np.isnan(mean["home_prob"]) & np.isnan(mean["margin"]))
        words = in_words(plain, teams[:, 0], teams[:, 1], self._margin_words)
        won = favoured(self._outcome[own["match"][starts]] - 0.5)
        picks_draw = likeliest(mean["home_prob"], mean["draw_prob"])[0] == DRAW
        worth = np.where((won == 0) | is_split | picks_draw, -1, 2 * (side == won))
        columns = _LOOKS[worth], _SIGNS[worth] + words.text, *words[1:], *figures
        found = np.full(len(starts), None)
        for at, (look, text, notes, bar, draw, lean, agree, count, low, high) in enumerate(
            zip(*(column.tolist() for column in columns), strict=True)
        ):
            spread = f"{agree} of {count} favour {teams[at, int(lean == AWAY)]}."
            spread += f" They give it {percent(low)} to {percent(high)}." if low < high else ""
            notes = f"{notes[:1].upper()}{notes[1:]}. {spread}" if notes else spread
            found[at] = Call("", None, look, text or "Split", notes, bar, draw) if count else None
        return found


def _stamps(labels: Labels) -> Array | None:
    """When each forecast went on record. One from before the record began says nothing."""
    if not labels.analysis.has_record:
        return None
    table = labels.analysis.dataset.forecasts
    recorded, instant = table["recorded"].to_numpy(), Times.of(table, MADE).instant
    instants, which = np.unique(np.where(recorded, instant, np.nan), return_inverse=True)
    times = [f"on record {spoken_time(one)}".strip() for one in instants.tolist()]
    is_before = (labels.day[table["match"]] + 1) * DAY <= np.fmin.reduce(instants, initial=np.inf)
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
    home = mean(own["home_prob"] + or_zero(own["draw_prob"]) / 2) - or_zero(draw) / 2
    return {"home_prob": home.clip(0, 1), "draw_prob": draw, "margin": mean(own["margin"])}
