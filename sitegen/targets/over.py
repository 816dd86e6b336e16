"""Whether the total goes over a line."""

lazy import numpy as np
lazy import pandas as pd

from sitegen.basics.wording import percent
from sitegen.targets.chance import Chance
from sitegen.targets.measures import Rows
from sitegen.targets.sides import TOLERANCE
from sitegen.targets.target import Cells, Columns, Mean
lazy from sitegen.basics.arrays import Array, first_known, worded


class Over(Chance):
    """A total that lands on its line is not scored."""

    key = "over"
    noun = subject = "over/under"
    title, forecasts = "Over/under", "over/under chances"
    event = "the total going over its line"
    columns = "over_prob", "over_line"
    headed = (("over_prob", {"over", "probability"}),)
    terms = ("over_line",)
    mapped_headers = "over_odds", "under_odds"
    said, actual = "over_prob", "went_over"
    priced_mark = "over_priced"
    # A line far from the usual total is an easy question, so only like is compared with like.
    only_where = "on_usual_line"

    def read(self, cells: Cells) -> Columns:
        chance, line = cells.chance("over_prob"), cells.number("over_line", 0)
        cells.refuse("over_prob", ~np.isnan(chance) & np.isnan(line), _NO_LINE)
        return {"over_prob": chance, "over_line": np.where(np.isnan(chance), np.nan, line)}

    def prices(self, cells: Cells) -> Columns:
        chance = cells.implied_chance("over_odds", "under_odds")
        line = first_known(cells.number("total_line", 0), cells.number("over_line", 0))
        is_quoted = ~np.isnan(chance + line)
        return {
            "over_prob": np.where(is_quoted, chance, np.nan),
            "over_line": np.where(is_quoted, line, np.nan),
        }

    def averaged(self, forecasts: Rows, mean: Mean) -> Columns:
        """The mean chance, where the forecasts are all on one line."""
        line = forecasts["over_line"]
        is_one_line = mean(line**2) - mean(line) ** 2 < 1e-6
        return {name: np.where(is_one_line, mean(forecasts[name]), np.nan) for name in self.columns}

    def prepared(self, rows: Rows) -> Columns:
        above = rows["home_score"] + rows["away_score"] - rows["over_line"]
        lines = pd.DataFrame({"match": rows["match"], "line": rows["over_line"]})
        commonest_first = (
            lines.value_counts(sort=False).sort_index().sort_values(ascending=False, kind="stable")
        )
        usual = commonest_first.reset_index().groupby("match")["line"].first()
        return {
            "went_over": np.where(np.abs(above) > TOLERANCE, above > 0, np.nan),
            "on_usual_line": (lines["match"].map(usual) == lines["line"]).to_numpy(),
        }

    def statements(self, rows: Rows) -> tuple[Array | None, Array]:
        line = worded("over {:g}: ".format, rows["over_line"])
        return None, line + worded(percent, rows["over_prob"])


_NO_LINE = (
    "has no over_line beside it. Add the line that it is the chance of going over or, if that is "
    "always the same, put set = { over_line = 2.5 } in the file's [[sources]] table."
)
OVER = Over()
