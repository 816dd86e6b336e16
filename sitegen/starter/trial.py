"""The draft settings, tried on the files themselves. A poor outcome becomes a question."""

from dataclasses import dataclass
from pathlib import Path

from sitegen.basics.problems import Problems, UserError
from sitegen.matching.dataset import Dataset, match_sheets
from sitegen.matching.status import Status
from sitegen.outlooks.scoring import Outlooks
from sitegen.reading.sheets import read_sheets
from sitegen.reading.sources import describe_files
from sitegen.settings.config import parse_settings
from sitegen.starter.proposal import COLUMNS, Draft, Question, no_change

_A_SEASON = 20  # forecasts, which are too many for a log that has only begun


@dataclass(frozen=True)
class Trial:
    dataset: Dataset | None = None
    outlooks: Outlooks | None = None
    error: str = ""  # the first at which a build would stop

    @property
    def question(self) -> Question | None:
        """Asks if few of the forecasts were scored, though a build would pass."""
        if not self.dataset or self.dataset.tally.read < _A_SEASON:
            return None
        counts = self.dataset.tally.by_status
        scored, late = counts[Status.SCORED], counts[Status.LATE]
        if late > 3 * scored:
            text = (
                f"{late:,} forecasts are timed after their match, and would not be scored. If that "
                "is only when the rows were saved, remove the line for predicted_at."
            )
        elif not scored:
            text = (
                "No forecast has a result, so nothing would be scored. If the files have results, "
                "map their columns here, as with home_score and away_score."
            )
        else:
            return None
        return Question(text, COLUMNS, [no_change("that is right")])


def try_out(draft: Draft, files: dict[str, Path]) -> Trial | None:
    """What a build would make of the files; None while a question is open."""
    if not all(question.answer for question in draft.questions):
        return None
    try:
        settings, problems = parse_settings(draft.text()), Problems()
        described = [f for f in describe_files(files, settings, problems) if not f.holds_lineups]
        dataset = match_sheets(read_sheets(described, settings, problems), [], settings, problems)
        return Trial(dataset, Outlooks.read(dataset.outlook_sheets, settings, problems))
    except UserError as error:
        return Trial(error=error.args[0])
