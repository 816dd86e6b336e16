"""The margin: the home side's score minus the away side's."""

lazy import numpy as np

from sitegen.targets.measures import Rows
from sitegen.targets.number import Number
from sitegen.targets.sides import favoured, win_probability
from sitegen.targets.target import Cells, Columns, Usual
lazy from sitegen.basics.arrays import Array, first_known, worded


class Margin(Number):
    key = noun = "margin"
    columns = ("predicted_margin",)
    other_headers = "predicted_home_score", "predicted_away_score", "home_spread"
    actual, symbol = "actual_margin", "m"
    meaning = "home minus away"
    too_high = "favours the side listed first too much"
    is_about_the_winner = True
    derived_mark, priced_mark = "margin_derived", "margin_priced"
    derivation = "Margins derived from the model's probabilities"
    overrules_prices = ("margin",)

    def read(self, cells: Cells) -> Columns:
        home, away = cells.pair("predicted_home_score", "predicted_away_score")
        stated, of_scores = cells.number("predicted_margin"), (home - away).round(12)
        return {"predicted_margin": first_known(stated, of_scores, cells.margin_by_pick())}

    def prices(self, cells: Cells) -> Columns:
        return {"predicted_margin": 0 - cells.number("home_spread")}

    def turned(self, forecasts: Rows) -> Columns:
        return {"predicted_margin": 0 - forecasts["predicted_margin"]}

    def derived(self, forecasts: Rows, margin_scale: Array) -> Array:
        p = win_probability(forecasts)
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.asarray(margin_scale * np.log10(p / (1 - p)))

    def naive(self, rows: Rows, usual: Usual) -> Columns:
        """The home side's mean margin."""
        return {"predicted_margin": usual.mean(rows["actual_margin"], no_home=0)}

    def statements(self, rows: Rows) -> tuple[Array, Array]:
        margin = rows["predicted_margin"]
        return favoured(margin), worded("to win by {:.3g}".format, np.abs(margin))


MARGIN = Margin()
SQUARED_ERROR = MARGIN.losses[0]
