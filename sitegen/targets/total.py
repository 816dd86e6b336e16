"""The total: the two sides' scores, added."""

lazy import numpy as np

from sitegen.targets.measures import Rows
from sitegen.targets.number import Number
from sitegen.targets.target import Cells, Columns
lazy from sitegen.basics.arrays import Array, first_known


class Total(Number):
    key = noun = "total"
    columns = ("predicted_total",)
    other_headers = "predicted_home_score", "predicted_away_score", "total_line"
    headed = (
        ("predicted_total", {"total", "predicted"}),
        ("total_line", {"total", "market"}),
        ("total_line", {"total", "spread"}),
    )
    actual, symbol, meaning = "actual_total", "t", "both scores added"
    too_high = "expects too much scoring"
    least = 0
    priced_mark = "total_priced"

    def read(self, cells: Cells) -> Columns:
        home, away = cells.pair("predicted_home_score", "predicted_away_score")
        stated, of_scores = cells.number("predicted_total", self.least), (home + away).round(12)
        cause = "and the predicted away score add up to a total below 0."
        cells.refuse("predicted_home_score", np.isnan(stated) & (of_scores < 0), cause)
        return {"predicted_total": first_known(stated, of_scores)}

    def prices(self, cells: Cells) -> Columns:
        return {"predicted_total": cells.number("total_line", self.least)}

    def prepared(self, rows: Rows) -> Columns:
        return {"actual_total": rows["home_score"] + rows["away_score"]}

    def phrases(self, forecasts: Rows) -> Array:
        """The total, unless the predicted scores that are shown beside it say the same."""
        of_scores = forecasts["predicted_home_score"] + forecasts["predicted_away_score"]
        is_their_sum = np.isclose(forecasts["predicted_total"], of_scores)
        return np.where(is_their_sum, "", super().phrases(forecasts))


TOTAL = Total()
