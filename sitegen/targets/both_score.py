"""Whether both teams score."""

lazy import numpy as np

from sitegen.basics.wording import percent
from sitegen.targets.chance import Chance
from sitegen.targets.measures import Rows
from sitegen.targets.target import Columns
lazy from sitegen.basics.arrays import Array, worded


class BothScore(Chance):
    key, noun, title = "both_score", "both-to-score", "Both teams to score"
    subject = event = "both teams scoring"
    forecasts = "chances of both teams scoring"
    columns = ("both_score_prob",)
    headed = (("both_score_prob", {"both", "probability"}),)
    said, actual = "both_score_prob", "both_scored"

    def prepared(self, rows: Rows) -> Columns:
        lower = np.minimum(rows["home_score"], rows["away_score"])
        return {"both_scored": np.where(np.isnan(lower), np.nan, lower > 0)}

    def statements(self, rows: Rows) -> tuple[Array | None, Array]:
        return None, worded(lambda p: f"both to score: {percent(p)}", rows[self.said])


BOTH_SCORE = BothScore()
