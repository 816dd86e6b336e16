"""A season's upsets and best calls."""

from sitegen.basics.wording import percent, shown
from sitegen.figures.data import Cell, Row, Table, column, notes_of
from sitegen.figures.view import View
from sitegen.scoring.highlights import highlights

MATCH = column("Match", words=True)


def upsets_and_calls(view: View) -> tuple[Table, Table]:
    found, labels = highlights(view.standings), view.labels
    what = "chance" if found.by_probability else "margin"
    label = "Winner's chance" if found.by_probability else "Winner's forecast margin"

    def backing(value: float, model: str | None = None, note: str = "") -> Cell:
        whose = [labels.model(model)] if model and len(view.standings.models) > 1 else []
        return Cell(
            percent(value) if found.by_probability else shown(value, "+.1f"),
            notes_of(note),
            links=tuple(whose),
        )

    upsets = Table(
        "Biggest upsets",
        [MATCH, column(label, "The mean over the models, hindsight models aside.")],
        [Row([labels.result_cell(upset.match), backing(upset.backing)]) for upset in found.upsets],
    )
    others = column(
        "Others said" if found.has_rivals else "Naive model",
        f"The {what} that they gave the winner.",
    )
    calls = Table(
        "Best calls",
        [MATCH, column(label, "As the model forecast it."), others],
        [
            Row(
                [
                    labels.result_cell(c.match),
                    backing(c.backing, c.model, "backtest" if c.is_backtest else ""),
                    backing(c.others),
                ]
            )
            for c in found.calls
        ],
    )
    return upsets, calls
