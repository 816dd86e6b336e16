"""Lists of matches, each with its result and every model's forecast."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sitegen.basics.arrays import (
    Array,
    mean_by,
    named_rows,
    run_numbers,
    run_starts,
    where,
)
from sitegen.basics.wording import percent, spoken, spoken_time
from sitegen.figures.calls import Said, each_said, in_words, other_chances, side_names
from sitegen.figures.data import BLANK, Cell, Round
from sitegen.figures.view import Labels
from sitegen.matching.forecasts import MADE
from sitegen.matching.times import Times
from sitegen.reading.dates import DAY
from sitegen.targets.lookups import DERIVED, figure_columns, targets_in
from sitegen.targets.sides import AWAY, DRAW, HOME, TOLERANCE, favoured, win_probability

MOST_IN_VIEW = 4  # with more models, a match shows their consensus, and each is a tap away
MOST_CALLS = 4000  # on one page
UPSET = 1 / 3  # the most that the models gave the winner
_LOOKS = {1: "right", 0.5: "half", 0: "wrong"}  # by what a pick was worth
_SIGNS = {"right": "✓ ", "half": "½ ", "wrong": "✗ ", "": ""}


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
    """Which marks some lists of matches use, and so need explaining."""

    bar: bool
    draw: bool
    tick: bool
    half: bool
    derived: bool

    @staticmethod
    def of(*lists: Matches) -> Marks:
        matches = [match for one in lists for match in one.matches]
        calls = [
            call for match in matches for call in match.calls or filter(None, [match.consensus])
        ]
        looks = {call.look for call in calls}
        return Marks(
            bar=any(call.home is not None for call in calls),
            draw=any(call.draw for call in calls),
            tick="right" in looks or "wrong" in looks,
            half="half" in looks,
            derived="†" in "".join([call.text for call in calls]),
        )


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
    round: Round | None = None  # if the list is of more than one


class Matches(NamedTuple):
    """A list of matches. An empty one is false, and is not shown."""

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
        """The list in parts that are each small enough for a page."""
        size = MOST_CALLS // (max([len(match.calls) for match in self.matches]) + MOST_IN_VIEW)
        if size >= len(self.matches):
            return [self]
        starts = range(0, len(self.matches), size)
        return [Matches(self.label, self.matches[at : at + size], self.on_paper) for at in starts]


class _Entry(NamedTuple):
    """Whose a forecast is, and how it did."""

    model: str
    credit: float  # what it was worth as a pick, if it is scored
    stamp: str
    hindsight: bool
    lean: int  # the side that it favours


class Forecasts:
    """Puts any rows of the dataset's table of forecasts into words."""

    def __init__(self, labels: Labels) -> None:
        self._labels, table = labels, labels.analysis.dataset.forecasts
        wanted = ("match", "model", "hindsight", *DERIVED, *figure_columns(table))
        self._columns = {name: table[name].to_numpy() for name in wanted}
        self._stamps = _stamps(labels)
        margins = table["predicted_margin"].dropna().abs()
        self._margin_spec = ".2f" if len(margins) and margins.quantile(0.95) < 3 else ".1f"
        self._winner = favoured(labels.analysis.matches["outcome"].to_numpy() - 0.5).tolist()

    def matches(
        self, rows: Array, heads: Mapping[str, Cell], credits: Array | None = None
    ) -> list[Match]:
        """The matches of these rows, of which each match's are adjacent.

        `heads` names every model of the list, and `credits` are what each pick was worth.
        """
        if not len(rows):
            return []
        own = {name: values[rows] for name, values in self._columns.items()}
        picked = np.where(own["pick"] == DRAW, 0, own["pick"])
        entries = named_rows(
            _Entry,
            model=own["model"],
            credit=np.full(len(rows), np.nan) if credits is None else credits,
            stamp=self._stamps[rows],
            hindsight=own["hindsight"],
            lean=favoured(picked, win_probability(own) - 0.5, own["predicted_margin"]),
        )
        forecasts = [*zip(entries, each_said(own), strict=True)]
        bylines = {model: _byline(head, len(heads)) for model, head in heads.items()}
        starts = where(run_starts(own["match"]))
        return [
            self._match(int(own["match"][first]), forecasts[first:last], mean, bylines)
            for (first, last), mean in zip(pairwise([*starts, len(rows)]), _means(own), strict=True)
        ]

    def _match(
        self,
        position: int,
        forecasts: Sequence[tuple[_Entry, Said]],
        mean: Said,
        bylines: Mapping[str, Cell],
    ) -> Match:
        labels, winner = self._labels, self._winner[position]
        (home, away), (between, after) = labels.teams(position), labels.result_words(position)
        names = side_names(home, away)
        winners_chance = mean.home_prob if winner == HOME else mean.away_prob
        is_many = len(forecasts) > MOST_IN_VIEW
        return Match(
            home=labels.team(home),
            away=labels.team(away),
            between=between,
            after=after,
            winner=winner,
            when=spoken(labels.day[position]),
            is_upset=bool(winner) and winners_chance <= UPSET * (mean.home_prob + mean.away_prob),
            calls=[
                self._call(said, names, bylines[one.model], _LOOKS.get(one.credit, ""), one.stamp)
                for one, said in forecasts
            ],
            consensus=self._consensus(forecasts, mean, names, winner) if is_many else None,
        )

    def _call(
        self, said: Said, names: Mapping[int, str], byline: Cell, look: str, stamp: str = ""
    ) -> Call:
        text = in_words(said, names, self._margin_spec)
        notes = other_chances(said, names), said.others if text else "", stamp
        return Call(
            model=byline.text,
            swatch=byline.swatch,
            look=look,
            text=_SIGNS[look] + (text or said.others),
            notes=" · ".join(filter(None, notes)),
            home=round(100 * said.home_prob) if said.home_prob >= 0 else None,
            draw=round(100 * said.draw_prob) if said.draw_prob >= 0 else 0,
        )

    def _consensus(
        self,
        forecasts: Sequence[tuple[_Entry, Said]],
        mean: Said,
        names: Mapping[int, str],
        winner: int,
    ) -> Call | None:
        """The mean forecast, with how many models agree with it and how far they range."""
        if not (counted := [(one.lean, said) for one, said in forecasts if not one.hindsight]):
            return None
        leans = [lean for lean, _ in counted]
        leanings = (mean.home_prob - mean.away_prob, mean.margin, sum(leans))
        lean = next((x for x in leanings if abs(x) > TOLERANCE), 0)
        side = AWAY if lean < 0 else HOME
        if lean and math.isnan(mean.home_prob) and math.isnan(mean.margin):
            mean = mean._replace(pick=side)
        is_judged = winner and lean and mean.likeliest != DRAW
        call = self._call(mean, names, BLANK, _LOOKS[side == winner] if is_judged else "")
        agreement = _agreement(side, names[side], leans, [said for _, said in counted])
        notes = (
            f"{call.notes[:1].upper()}{call.notes[1:]}. {agreement}" if call.notes else agreement
        )
        return call._replace(text=call.text or "Split", notes=notes)


def _agreement(side: int, team: str, leans: list[int], forecasts: Sequence[Said]) -> str:
    """How many of the forecasts favour a side, and the range of the chances that they give it."""
    given = [said.home_prob if side == HOME else said.away_prob for said in forecasts]
    chances = sorted(chance for chance in given if chance >= 0)
    words = f"{leans.count(side)} of {len(leans)} favour {team}."
    if chances and chances[0] < chances[-1]:
        words += f" They give it {percent(chances[0])} to {percent(chances[-1])}."
    return words


def _byline(head: Cell, models: int) -> Cell:
    """A model's name and marks as one text. A lone model needs none."""
    name = head.text + "".join(f" ({note})" for note in head.notes)
    return Cell(name if models > 1 else "", swatch=head.swatch)


def _stamps(labels: Labels) -> Array:
    """When each forecast went on record. One from before the record began says nothing."""
    table = labels.analysis.dataset.forecasts
    if not labels.analysis.has_record:
        return np.full(len(table), "", dtype=object)
    recorded, instant = table["recorded"].to_numpy(), Times.of(table, MADE).instant
    instants, which = np.unique(np.where(recorded, instant, np.nan), return_inverse=True)
    times = [f"on record {spoken_time(one)}".strip() for one in instants.tolist()]
    is_before = (labels.day[table["match"]] + 1) * DAY <= np.fmin.reduce(instants, initial=np.inf)
    return np.where(
        recorded, np.array(times, dtype=object)[which], np.where(is_before, "", "not on record")
    )


def _means(own: Mapping[str, Array]) -> list[Said]:
    """Each match's average forecast, over the models that had no hindsight."""
    match = run_numbers(own["match"])

    def mean(values: Array) -> Array:
        return mean_by(match, np.where(own["hindsight"], np.nan, values))

    average = dict.fromkeys(DERIVED, np.zeros(match[-1] + 1, dtype=bool))
    for target in targets_in(own):
        average |= target.averaged(own, mean)
    return each_said(average)
