"""One team: whether the models over- or under-rate it, and its results beside their forecasts."""

from collections.abc import Sequence

import numpy as np

from sitegen.basics.arrays import or_zero, run_starts, sort_order, split_by
from sitegen.basics.wording import DASH, counted, shown, shown_interval
from sitegen.figures.boards import (
    MATCHES,
    MODEL,
    main_metrics,
    metric_cell,
    model_head,
    plain_heads,
)
from sitegen.figures.data import (
    Cell,
    Part,
    Table,
    column,
    count,
    metric_column,
    notes_of,
    table_of_parts,
)
from sitegen.figures.forecasts import Forecasts, Matches
from sitegen.figures.view import View
from sitegen.scoring.groups import TEAM
from sitegen.scoring.summary import Estimate
from sitegen.scoring.teams import consensus_bias, team_bias

RECENT = 8


class Teams:
    """The figures of every team that has a page, which are worked out together."""

    def __init__(self, view: View, forecasts: Forecasts) -> None:
        self._view, self._forecasts, sample = view, forecasts, view.sample
        teams = sample.teams
        self._number = {team: at for at, team in enumerate(teams.labels)}
        self.names = [team for team in view.labels.paged_teams if team in self._number]
        self._bias = team_bias(view.standings)
        self._consensus = consensus_bias(view.standings, len(self.names))
        self.can_be_rated = bool(self._bias.by_model)
        self._metrics = main_metrics(view)[:2]
        self._summary = view.standings.by_division(TEAM)
        self._heads = {model: model_head(view, model) for model in view.standings.main_order}
        self._plain_heads = plain_heads(view)
        place = np.array([view.standings.order.index(model) for model in view.standings.models])
        day = or_zero(view.labels.day[sample["match"]])
        self._place = place[sample.grouping("model").of_row]
        newest = sort_order(-day, -sample["match"])
        sides = split_by(teams.of_row.reshape(-1, 2)[newest].ravel(), len(teams.labels))
        self._rows = {team: newest[sides[self._number[team]] // 2] for team in self.names}
        self._spec = self._bias.spec

    def _matches(self, team: str) -> int:
        return self._view.labels.paged_teams[team]

    def extent(self, team: str) -> str:
        dates = self._view.labels.dates(self._view.sample["match"][self._rows[team]])
        return " · ".join(notes_of(counted(self._matches(team), "match"), dates))

    def rating(self, team: str) -> str:
        """Whether the team is over- or under-rated, in a word or two."""
        estimate, is_proved = self._consensus[self._number[team]]
        way = "over-rated" if estimate.value > 0 else "under-rated"
        return (
            way if is_proved else f"perhaps {way}" if estimate.low > 0 or estimate.high < 0 else ""
        )

    def finding(self, team: str) -> tuple[str, str]:
        """The verdict, and the figure behind it."""
        (estimate, is_proved), rating = self._consensus[self._number[team]], self.rating(team)
        who = "the models" if len(self._heads) > 1 else self._view.names[next(iter(self._heads))]
        if not estimate.n:
            return (
                f"No forecast of {team} has a chance or a margin, so its rating is not known.",
                "",
            )
        if is_proved:
            verdict = f"{team} is {rating} by {who}, by more than luck can explain."
        elif rating:
            verdict = (
                f"{team} may be {rating.removeprefix('perhaps ')} by {who}, though among "
                f"{len(self.names):,} teams some will look so by luck."
            )
        else:
            verdict = f"There is no clear sign that {team} is over- or under-rated."
        size = format(abs(estimate.value), self._spec.removeprefix("+"))
        what = "share of wins (a draw is half)"
        if self._bias.by_margin:
            what = "margin (its score less its opponent's)"
        way = f"{size} {'worse' if estimate.value > 0 else 'better'} than"
        way = way.replace("%", " percentage points") if size.strip("0.%") else "just as"
        return verdict, (
            f"Over {counted(estimate.n, 'match')}, its {what} was on average {way} forecast."
        )

    def _bias_cell(self, estimate: Estimate | None) -> Cell:
        if not (estimate and estimate.n):
            return Cell(DASH)
        interval = shown_interval(estimate.low, estimate.high, self._spec)
        return Cell(shown(estimate.value, self._spec), (interval,))

    def models(self, team: str) -> Table:
        at = self._number[team]
        records = {m: record for m in self._heads if (record := self._summary[team, m]).n}
        parts = [
            Part(MODEL, [self._heads[model] for model in records]),
            Part(MATCHES, [count(record.n) for record in records.values()]),
        ]
        if self.can_be_rated:
            about = f"{self._bias.unit}, per match. Below zero, the team was under-rated."
            unit = "margin a match" if self._bias.by_margin else "share of wins"
            biases = (self._bias.by_model.get(model) for model in records)
            cells = [self._bias_cell(own[at] if own else None) for own in biases]
            parts.append(Part(column(f"Over-rated by, in {unit}", about), cells))
        for metric in self._metrics:
            cells = [metric_cell(metric, record) for record in records.values()]
            parts.append(Part(metric_column(metric), cells))
        return table_of_parts("Each model on this team", parts)

    def recent(self, teams: Sequence[str]) -> list[Matches]:
        """Each of these teams' latest matches."""
        sample, match = self._view.sample, self._view.sample["match"]
        every = (self._rows[team] for team in teams)
        latest = [rows[np.cumsum(run_starts(match[rows])) <= RECENT] for rows in every]
        rows = np.unique(np.concatenate(latest))
        own = sample.take(rows[sort_order(match[rows], self._place[rows])])
        found = self._forecasts.scored(own, self._plain_heads)
        linked = {
            at: one._replace(round=self._view.labels.round_of(at))
            for at, one in zip(own["match"][own.match_starts].tolist(), found, strict=True)
        }
        played = (dict.fromkeys(match[rows].tolist()) for rows in latest)
        return [Matches("Recent results", [linked[at] for at in matches]) for matches in played]

    def by_competition(self) -> dict[str, list[tuple[Cell, str]]]:
        """Each team with its rating, under the competition of most of its matches."""
        found: dict[str, list[tuple[Cell, str]]] = {}
        competitions = self._view.sample.grouping("competition")
        for team in self.names:
            counts = np.bincount(competitions.of_row[self._rows[team]])
            usual = competitions.labels[int(counts.argmax())]
            found.setdefault(usual, []).append((self._view.labels.team(team), self.rating(team)))
        return {name: found[name] for name in competitions.labels if name in found}
