"""Whether both teams score."""

lazy import numpy as np

from sitegen.targets.chance import Chance
from sitegen.targets.measures import Rows
from sitegen.targets.target import Columns


class BothScore(Chance):
    key, noun, title = "both_score", "both score", "Both teams to score"
    subject = event = "both teams scoring"
    forecasts = "chances of both teams scoring"
    columns = ("both_score_prob",)
    said, actual = "both_score_prob", "both_scored"

    def prepared(self, rows: Rows) -> Columns:
        lower = np.minimum(rows["home_score"], rows["away_score"])
        return {"both_scored": np.where(np.isnan(lower), np.nan, lower > 0)}


BOTH_SCORE = BothScore()
