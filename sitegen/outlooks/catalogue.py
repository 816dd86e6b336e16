"""The outlooks that a person asks for, alike on the command line, in prose and in Python."""

from typing import Any

from sitegen.basics.problems import UserError
from sitegen.basics.wording import DASH, choose, shown
from sitegen.betting.catalogue import CatalogueWithBets
from sitegen.betting.ledger import Ledger
from sitegen.figures.chart import Chart
from sitegen.figures.data import Table
from sitegen.figures.view import Labels
from sitegen.outlooks.figures import FORMATS, Question, Questions
from sitegen.outlooks.scoring import Outlooks


def narrowed(outlooks: Outlooks | None, **where: Any) -> Outlooks:
    if outlooks is None:
        raise UserError("There is no outlook. Their files go under data/outlooks/.")
    return outlooks.narrowed(**where)


class WholeCatalogue(CatalogueWithBets):
    """Adds `table("outlooks")`, and the option `question` to charts, figures and findings."""

    def __init__(
        self, labels: Labels, ledger: Ledger | None, outlooks: Outlooks | None, **options: Any
    ) -> None:
        super().__init__(labels, ledger, **options)
        self._outlooks = outlooks

    def _questions(self, **where: Any) -> Questions:
        return Questions(narrowed(self._outlooks, **where), self._labels)

    def _question(self, **where: Any) -> Question | None:
        return next(iter(self._questions(**where).each), None)

    def _is_asked(self, options: dict[str, Any]) -> bool:
        """Without outlooks, `question` may be one of the author's groups."""
        return "question" in options and self._outlooks is not None

    def table(self, name: str = "leaderboard", *more: Any, **options: Any) -> Table:
        if name != "outlooks":
            return super().table(name, *more, **options)
        return self._questions(**options).table()

    def chart(self, name: str, *more: Any, **options: Any) -> list[Chart]:
        if not self._is_asked(options):
            return super().chart(name, *more, **options)
        choose(name, ("chances", "brier_skill", "calibration"), "chart of outlooks")
        if not (question := self._question(**options)):
            return []
        if name == "chances":
            return next(question.seasons()).charts[:1]
        return [*filter(None, [question.growth if name == "brier_skill" else question.calibration])]

    def figure(self, name: str, model: str | None = None, **where: Any) -> str:
        if not self._is_asked(where):
            return super().figure(name, model, **where)
        choose(name, [*FORMATS], "figure of outlooks")
        question = self._question(model=model, **where)
        if not question or question.figures.empty:
            return DASH
        return shown(question.figures[name].iloc[0], FORMATS[name])

    def finding(self, target: str | None = None, **where: Any) -> str:
        if self._is_asked(where):
            return self._questions(**where).finding
        return super().finding(target, **where)
