"""Lists of matches, each with its result and every model's forecast."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sitegen.basics.arrays import (
    Array,
    codes,
    mean_by,
    named_rows,
    or_zero,
    ratio,
    run_numbers,
    run_starts,
    where,
)
from sitegen.basics.wording import percent, spoken, spoken_time
from sitegen.figures.calls import (
    TeamNames,
    beyond_the_winner,
    joined_by,
    on_the_winner,
    other_chances,
)
from sitegen.figures.data import BLANK, Cell, Round
from sitegen.figures.view import Labels
from sitegen.matching.forecasts import MADE
from sitegen.matching.times import Times
from sitegen.reading.dates import DAY
from sitegen.scoring.sample import Sample
from sitegen.targets.lookups import DERIVED, figure_columns, says_who_wins, targets_in
from sitegen.targets.measures import Rows
from sitegen.targets.sides import (
    AWAY,
    DRAW,
    HOME,
    TOLERANCE,
    away_chance,
    favoured,
    likeliest,
    win_probability,
)

MOST_IN_VIEW = 4  # with more models, a match shows their consensus, and each is a tap away
MOST_CALLS = 4000  # on one page
UPSET = 1 / 3  # the most that the models gave the winner
# By twice what a pick was worth. The last is for one that is not scored.
_LOOKS = np.array(["wrong", "half", "right", ""], dtype=object)
_SIGNS = np.array(["✗ ", "½ ", "✓ ", ""], dtype=object)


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
        calls = [call for match in matches for call in (*match.calls, match.consensus) if call]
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
    round: Round | None  # if the list is of more than one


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


class Forecasts:
    """Puts any rows of the dataset's table of forecasts into words."""

    def __init__(self, labels: Labels) -> None:
        self._labels, table = labels, labels.analysis.dataset.forecasts
        wanted = ("match", "hindsight", *DERIVED, *figure_columns(table))
        self._columns = {name: table[name].to_numpy() for name in wanted}
        self._model, self._stamps = codes(table["model"]), _stamps(labels)
        margins = table["predicted_margin"].dropna().abs()
        self._margin_spec = ".2f" if len(margins) and margins.quantile(0.95) < 3 else ".1f"
        self._winner = favoured(labels.analysis.matches["outcome"].to_numpy() - 0.5)
        if labels.analysis.has_record:
            self._stamps = joined_by("; ", self._stamps, self._replaced_records())

    def _replaced_records(self) -> Array:
        """For each forecast that took the place of one on record, what that one said."""
        table = self._labels.analysis.dataset.forecasts
        keys = table[["match", "model"]].assign(row=np.arange(len(table)))
        in_time = keys.assign(made=Times.of(table, MADE).instant)
        on_record = in_time[table["recorded"] & table["earlier"]].sort_values("made")
        pairs = keys[table["stands"] & ~table["recorded"]].merge(
            on_record.drop_duplicates(["match", "model"], keep="last"),
            on=["match", "model"],
            suffixes=("", "_on_record"),
        )
        old = {name: values[pairs["row_on_record"]] for name, values in self._columns.items()}
        said = on_the_winner(old, self._teams(old["match"]), self._margin_spec)
        words = np.full(len(table), "", dtype=object)
        words[pairs["row"]] = "on record was " + joined_by(" · ", said, beyond_the_winner(old))
        return words

    def _teams(self, matches: Array) -> TeamNames:
        names = np.array([*map(self._labels.teams, matches.tolist())], dtype=object)
        return TeamNames(*names.reshape(-1, 2).T)

    def scored(self, sample: Sample, heads: Mapping[str, Cell]) -> list[Match]:
        """The matches of some scored forecasts, each marked by the pick that it was scored on."""
        return self._matches(sample.forecasts, heads, sample["correct"], or_zero(sample["side"]))

    def to_come(self, rows: Array, heads: Mapping[str, Cell]) -> list[Match]:
        return self._matches(rows, heads, np.full(len(rows), np.nan), self._columns["pick"][rows])

    def _matches(
        self, rows: Array, heads: Mapping[str, Cell], credits: Array, picks: Array
    ) -> list[Match]:
        """The matches of these rows, of which each match's are adjacent.

        `heads` names every model of the list, and `credits` are what each pick was worth.
        """
        if not len(rows):
            return []
        own = {name: values[rows] for name, values in self._columns.items()}
        match, starts = run_numbers(own["match"]), where(run_starts(own["match"]))
        positions, labels = own["match"][starts], self._labels
        teams = self._teams(positions)
        bylines = [_byline(heads.get(model, BLANK), len(heads)) for model in labels.analysis.models]
        calls = self._calls(
            own | {"pick": picks},
            TeamNames(teams.home[match], teams.away[match]),
            credits=credits,
            bylines=np.array(bylines, dtype=object)[self._model[rows]],
            stamps=self._stamps[rows],
        )
        of_match = [calls[first:last] for first, last in pairwise([*starts, len(rows)])]
        mean, winner = _average(own, match), self._winner[positions]
        has_many = np.bincount(match) > MOST_IN_VIEW
        consensus = np.full(len(starts), None)
        if has_many.any():
            consensus[has_many] = self._consensus(own, mean, teams, winner)[has_many]
        between, after = zip(*map(labels.result_words, positions.tolist()), strict=True)
        return named_rows(
            Match,
            home=map(labels.team, teams.home),
            away=map(labels.team, teams.away),
            between=between,
            after=after,
            winner=winner,
            when=map(spoken, labels.day[positions].tolist()),
            is_upset=_is_upset(mean, winner),
            calls=of_match,
            consensus=consensus,
            round=[None] * len(starts),
        )

    def _calls(
        self,
        own: Mapping[str, Array],
        teams: TeamNames,
        credits: Array,
        bylines: Array,
        stamps: Array,
        in_brief: bool = False,
    ) -> list[Call]:
        """A Call for each forecast. `bylines` has a row of its model's name and swatch."""
        text, others = (
            on_the_winner(own, teams, self._margin_spec),
            beyond_the_winner(own, in_brief),
        )
        leads = text != ""  # or else the other targets do
        worth = np.fmax(credits * 2, -1).astype(int)
        home = np.round(100 * or_zero(own["home_prob"])).astype(int)
        return named_rows(
            Call,
            model=bylines[:, 0],
            swatch=bylines[:, 1],
            look=_LOOKS[worth],
            text=_SIGNS[worth] + np.where(leads, text, others),
            notes=joined_by(" · ", other_chances(own, teams), np.where(leads, others, ""), stamps),
            home=np.where(np.isnan(own["home_prob"]), None, home),
            draw=np.round(100 * or_zero(own["draw_prob"])).astype(int),
        )

    def _consensus(
        self, own: Mapping[str, Array], mean: Mapping[str, Array], teams: TeamNames, winner: Array
    ) -> Array:
        """For each match, a Call of its mean forecast; or None, if every model had hindsight."""
        side, agreement = _agreement(own, mean, teams)
        has_no_figure = np.isnan(mean["home_prob"]) & np.isnan(mean["predicted_margin"])
        is_judged = (winner != 0) & (side != 0) & (likeliest(mean)[0] != DRAW)
        calls = self._calls(
            {**mean, "pick": np.where(has_no_figure | is_judged, side, 0)},
            teams,
            credits=np.where(is_judged, side == winner, np.nan),
            bylines=np.full((len(side), 2), ["", None]),
            stamps=np.full(len(side), ""),
            in_brief=True,
        )
        found = np.full(len(side), None)
        for at in where(np.bincount(run_numbers(own["match"]), ~own["hindsight"])):
            text, notes = calls[at].text or "Split", calls[at].notes
            notes = f"{notes[:1].upper()}{notes[1:]}. {agreement[at]}" if notes else agreement[at]
            found[at] = calls[at]._replace(text=text, notes=notes.strip())
        return found


def _agreement(own: Mapping[str, Array], mean: Rows, teams: TeamNames) -> tuple[Array, Array]:
    """The side that each match's models favour, or 0; and how far they agree, in words."""
    starts, match = where(run_starts(own["match"])), run_numbers(own["match"])
    picked = np.where(own["pick"] == DRAW, 0, own["pick"])
    counts = says_who_wins(own) & ~own["hindsight"]
    leans = favoured(picked, win_probability(own) - 0.5, own["predicted_margin"]) * counts
    votes = np.bincount(match, leans)
    favourite = favoured(win_probability(mean) - 0.5, mean["predicted_margin"], votes)
    side = np.where(favourite == AWAY, AWAY, HOME)
    given = np.where(side[match] == HOME, own["home_prob"], away_chance(own))
    given[~counts] = np.nan
    spreads = named_rows(
        _Spread,
        team=teams.named(side),
        agreeing=np.bincount(match, leans == side[match]).astype(int),
        models=np.bincount(match, counts).astype(int),
        lowest=np.fmin.reduceat(given, starts),
        highest=np.fmax.reduceat(given, starts),
    )
    return favourite, np.array([one.in_words() for one in spreads], dtype=object)


class _Spread(NamedTuple):
    """How many models favour a team, and the range of the chances that they give it."""

    team: str
    agreeing: int
    models: int
    lowest: float
    highest: float

    def in_words(self) -> str:
        words = f"{self.agreeing} of {self.models} favour {self.team}." if self.models else ""
        if self.lowest < self.highest:
            words += f" They give it {percent(self.lowest)} to {percent(self.highest)}."
        return words


def _is_upset(mean: Rows, winner: Array) -> Array:
    home, away = mean["home_prob"], away_chance(mean)
    share_given = ratio(np.where(winner == HOME, home, away), home + away)
    return np.asarray((winner != 0) & (share_given <= UPSET + TOLERANCE))


def _byline(head: Cell, models: int) -> tuple[str, int | str | None]:
    """A model's name with its marks, which a lone model does without; and its swatch."""
    name = head.text + "".join(f" ({note})" for note in head.notes)
    return name if models > 1 else "", head.swatch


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


def _average(own: Mapping[str, Array], match: Array) -> dict[str, Array]:
    """Each match's average forecast, over the models that had no hindsight."""

    def mean(values: Array) -> Array:
        # Rounded, so that the order of the sum cannot tip a mean of 8.65 one way or the other.
        return mean_by(match, np.where(own["hindsight"], np.nan, values)).round(12)

    average = dict.fromkeys(DERIVED, np.zeros(match[-1] + 1, dtype=bool))
    for target in targets_in(own):
        average |= target.averaged(own, mean)
    return average
