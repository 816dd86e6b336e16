"""Matches with each model's forecast: played, upcoming, and a season's most remarkable."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from markupsafe import Markup

from sitegen.arrays import Array, codes
from sitegen.matching.calendar import DEFAULT_COMPETITION
from sitegen.reading.sides import DRAW
from sitegen.scoring.metrics import shown
from sitegen.scoring.periods import round_title
from sitegen.scoring.stories import stories
from sitegen.website.html import cell, column, head, percent, row, small, table, text
from sitegen.website.site import Site, View

OVERDUE_DAYS = 21
MOST_MODEL_COLUMNS = 8
MODELS_IN_HALF_A_PAGE = 4
_MARKS = {1: ("right", "✓ "), -1: ("wrong", "✗ "), 0: ("", "")}
_NONE = "<td>–</td>"


class Forecasts:
    """Cells for any rows of the table of forecasts."""

    def __init__(self, site: Site) -> None:
        self._site = site
        forecasts = site.analysis.dataset.forecasts
        names = ("home_prob", "draw_prob", "margin", "pick", "prob_derived", "margin_derived")
        self._columns = [forecasts[name].to_numpy() for name in names]
        margins = np.abs(forecasts["margin"].dropna())
        self._spec = "+.2f" if len(margins) and margins.quantile(0.95) < 3 else "+.1f"

    def cells(self, rows: Array, verdicts: Array) -> list[str]:
        """A verdict is 1 for a right pick, -1 for a wrong one, and 0 for neither."""
        cells = []
        columns = (values[rows].tolist() for values in self._columns)
        for verdict, home, draw, margin, pick, prob_derived, margin_derived in zip(
            verdicts.tolist(), *columns, strict=True
        ):
            lines = []
            if home == home:
                lines.append(percent(home) + "†" * prob_derived)
                if draw == draw:
                    lines += (
                        f"draw {percent(draw)}",
                        f"{self._site.sides.away} {percent(round(1 - home - draw, 12))}",
                    )
            if margin == margin:
                lines.append(shown(margin, self._spec) + "†" * margin_derived)
            lean = home - 0.5 if home == home else margin
            if pick and (not lines or pick == DRAW or pick * lean <= 0):
                lines.append(f"picks {self._site.sides.of_pick(pick)}")
            lines = lines or ["picked"]  # for a final whose teams are not known
            kind, mark = _MARKS[verdict]
            below = "</small><small>".join(lines[1:])
            cells.append(
                cell(f"{mark}{lines[0]}<small>{below}</small>" if below else mark + lines[0], kind)
            )
        return cells

    def _match_label(self, match: int, with_date: bool) -> str:
        home, away = map(text, self._site.teams(match))
        home_score, away_score, margin, outcome = self._site.results[match].tolist()
        if home_score == home_score:
            scores = f"{home_score:g}", f"{away_score:g}"
        elif outcome != outcome:
            scores = "", ""
        else:
            won = "drew" if outcome == 0.5 else "won" if margin != margin else f"by {abs(margin):g}"
            scores = won * (outcome > 0), won * (outcome < 1)
        first, second = "b" if outcome == 1 else "span", "b" if outcome == 0 else "span"
        when = small(text(self._site.when(match))) if with_date else ""
        return (
            f'<div class="match"><{first}>{home}</{first}> <{first}>{scores[0]}</{first}> '
            f"<{second}>{away}</{second}> <{second}>{scores[1]}</{second}></div>{when}"
        )

    def table(
        self, label: str, entries: Iterator[tuple[int, int, str]], labels: dict[int, str]
    ) -> Markup:
        """`entries` are (match, model, cell). With many models, each model gets a row instead."""
        by_match: dict[int, dict[int, str]] = {}
        for match, model, html in entries:
            by_match.setdefault(match, {})[model] = html
        present = set().union(*by_match.values())
        models = [model for model in labels if model in present]
        names = {
            match: self._match_label(match, not math.isnan(self._site.analysis.day[match]))
            for match in by_match
        }
        if len(models) > max(MOST_MODEL_COLUMNS, len(by_match)):
            columns = [column("Model", words=True), *map(column, names.values())]
            rows = [
                row(
                    [head(labels[model]), *(cells.get(model, _NONE) for cells in by_match.values())]
                )
                for model in models
            ]
        else:
            columns = [column("Match", words=True), *(column(labels[model]) for model in models)]
            rows = [
                row([head(names[match], at), *[cells.get(model, _NONE) for model in models]])
                for at, (match, cells) in enumerate(by_match.items())
            ]
        return table(label, columns, rows, kind="matches")


@dataclass(frozen=True)
class Upcoming:
    tables: list[tuple[str, Markup]]
    matches: int
    overdue: int


def upcoming(site: Site, forecasts: Forecasts) -> Upcoming:
    """Overdue is judged by the project's latest result, since the site holds no build time."""
    analysis, table_ = site.analysis, site.analysis.dataset.forecasts
    played = analysis.matches["outcome"].notna().to_numpy()
    match = table_["match"].to_numpy()
    waiting = ~played[match] & ~table_["earlier"].to_numpy()
    overdue = analysis.day[match] < np.fmax.reduce(analysis.day[played], initial=0) - OVERDUE_DAYS
    rows = np.flatnonzero(waiting & ~overdue)
    rows = rows[np.argsort(analysis.day[match[rows]], kind="stable")]
    labels = {code: site.model_label(code, None) for code in site.model_paths}
    cells = forecasts.cells(rows, np.zeros(len(rows), dtype=int))
    by_competition: dict[str, list[tuple[int, int, str]]] = {}
    for entry in zip(
        match[rows].tolist(), codes(table_["model"])[rows].tolist(), cells, strict=True
    ):
        name = analysis.names("competition")[entry[0]]
        if math.isnan(analysis.day[entry[0]]):
            name = f"{name}: {round_title(analysis.names('round')[entry[0]])}"
        by_competition.setdefault(name, []).append(entry)
    tables = [
        (
            "" if name == DEFAULT_COMPETITION else name,
            forecasts.table(f"Upcoming: {name}", iter(entries), labels),
        )
        for name, entries in by_competition.items()
    ]
    return Upcoming(
        tables, len(set(match[rows].tolist())), len(set(match[waiting & overdue].tolist()))
    )


def upsets_and_calls(view: View) -> tuple[Markup, Markup]:
    told, site = stories(view.standings), view.site
    what = "chance" if told.by_probability else "margin"

    def backing(value: float) -> str:
        return cell(percent(value) if told.by_probability else shown(value, "+.1f"))

    def match_head(match: int) -> str:
        return head(site.result_link(match, view.root) + small(text(site.when(match))))

    match_column: Sequence[str] = [column("Match", words=True)]
    upsets = table(
        "Biggest upsets",
        [
            *match_column,
            column(f"Winner's {what}", "The mean over the models, hindsight models aside."),
        ],
        [row([match_head(upset.match), backing(upset.backing)]) for upset in told.upsets],
    )
    several = view.standings.size > 1
    calls = table(
        "Best calls",
        [
            *match_column,
            column(f"Winner's {what}", "As the model forecast it."),
            column(
                "Others said" if told.has_rivals else "Naive model",
                f"The {what} that they gave the winner.",
            ),
        ],
        [
            row(
                [
                    match_head(call.match),
                    backing(call.backing).replace(
                        "</td>", small(view.labels[call.model] * several) + "</td>"
                    ),
                    backing(call.others),
                ]
            )
            for call in told.calls
        ],
    )
    return upsets, calls
