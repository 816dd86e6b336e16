"""The winner, as a chance."""

import math
from dataclasses import replace

lazy import numpy as np

from sitegen.basics.wording import percent
from sitegen.targets.chance import Chance
from sitegen.targets.measures import Rows
from sitegen.targets.sides import away_chance, likeliest, win_probability
from sitegen.targets.target import Cells, Columns, Mean, Usual
lazy from sitegen.basics.arrays import Array, first_known, or_zero, ratio, worded


class Winner(Chance):
    """What is scored is p, the chance of a home win with a draw counted as half."""

    key = "winner"
    noun = "probability"
    subject = "probabilities"
    count = "n_prob"
    columns = "home_prob", "draw_prob"
    other_headers = (
        *("away_prob", "home_odds", "draw_odds", "away_odds"),
        *("home_moneyline", "draw_moneyline", "away_moneyline"),
    )
    said, actual = "p", "outcome"
    is_about_the_winner = True
    derived_mark, priced_mark = "prob_derived", "prob_priced"
    derivation = "Probabilities derived from the model's margins"
    overrules_prices = "winner", "pick"

    def __init__(self) -> None:
        super().__init__()
        bits = replace(
            self.log_loss,
            key="bits",
            label="Bits",
            explanation="Information gained over tossing a coin, totalled as in Australian "
            "tipping.",
            formula="total of 1 − log loss / ln 2",
            spec="+,.1f",
            better="higher",
            from_mean=lambda mean, n: n * (1 - mean / math.log(2)),
            against_naive=None,
            on_leaderboard=0,
            is_charted=False,
        )
        self.metrics = [*self.metrics, bits]
        self.losses = [*self.losses, replace(self.losses[1], subject="bits", headline=bits)]

    def read(self, cells: Cells) -> Columns:
        home, draw = cells.home_and_draw_chances()
        return {"home_prob": first_known(home, cells.chance_by_pick()), "draw_prob": draw}

    def prices(self, cells: Cells) -> Columns:
        home, draw = cells.home_and_draw_prices()
        return {"home_prob": home, "draw_prob": draw}

    def turned(self, forecasts: Rows) -> Columns:
        return {"home_prob": away_chance(forecasts)}

    def averaged(self, forecasts: Rows, mean: Mean) -> Columns:
        """The mean of p. It has a chance of a draw only if every forecast with a chance does."""
        p, draw = win_probability(forecasts), forecasts["draw_prob"]
        share_with_none = mean(np.where(np.isnan(p), np.nan, np.isnan(draw)))
        mean_draw = np.where(share_with_none == 0, mean(draw), np.nan)
        return {"home_prob": (mean(p) - or_zero(mean_draw) / 2).clip(0, 1), "draw_prob": mean_draw}

    def derived(self, forecasts: Rows, margin_scale: Array) -> Array:
        with np.errstate(over="ignore"):
            return np.asarray(1 / (1 + 10 ** (-forecasts["predicted_margin"] / margin_scale)))

    def prepared(self, rows: Rows) -> Columns:
        """p. Where draws are left out, it is the home side's chance given no draw."""
        no_draw = 1 - or_zero(rows["draw_prob"])
        if_decided = np.where(no_draw > 0, ratio(rows["home_prob"], no_draw), 0.5).clip(0, 1)
        if_decided[rows["outcome"] == 0.5] = np.nan
        draws_are_left_out = np.isnan(rows["draw_credit"])
        return {"p": np.where(draws_are_left_out, if_decided, win_probability(rows))}

    def naive(self, rows: Rows, usual: Usual) -> Columns:
        """How often the home side won."""
        return {"p": usual.mean(rows["outcome"], no_home=0.5)}

    def statements(self, rows: Rows) -> tuple[Array, Array]:
        side, chance = likeliest(rows)
        return side, worded(percent, chance)


WINNER = Winner()
BRIER = WINNER.losses[0]
