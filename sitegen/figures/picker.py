"""What the page's script needs to show any two models.

A page for each pair would grow with the square of the models, so each model has one file. All
the statistics and wording are done here: the script only adds up a running total, and sorts.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from sitegen.basics.arrays import Array, group_numbers
from sitegen.figures.head_to_head import figures_of_pair, statements
from sitegen.figures.view import View
from sitegen.scoring.intervals import FEWEST_FOR_VERDICT, sequence_radius
from sitegen.scoring.pairs import forms, losses

SCALE = 10**6  # figures go as whole numbers, which are shorter and quicker to write
_BAND_STEP = 1.08


def _listed(values: Array) -> dict[str, list[Any]]:
    """Each distinct value once, and each entry's position among them."""
    which, distinct = pd.factorize(values)
    return {"each": which.tolist(), "of": distinct.tolist()}


class Picker:
    """The data of the comparison page. A match is known by its place in the order of the dates."""

    def __init__(self, view: View) -> None:
        self._view, sample = view, view.sample
        self.losses = view.standings.every_loss
        starts = sample.match_starts
        in_time = np.argsort(sample["date"][starts], kind="stable")
        self._matches = sample["match"][starts][in_time]
        self._place = np.argsort(in_time)[np.cumsum(starts) - 1]

    def matches(self) -> dict[str, Any]:
        """What the script shows of each match. Each of `rounds` stands for its address."""
        labels, matches = self._view.labels, self._matches
        facts = labels.analysis.matches.iloc[matches]
        home, away = np.array([*map(labels.teams, matches.tolist())], dtype=object).T

        def by(names: list[str], describe: Any) -> dict[str, list[Any]]:
            which, first = group_numbers(*(facts[name].fillna(0.25).to_numpy() for name in names))
            return {"each": which.tolist(), "of": [*map(describe, matches[first].tolist())]}

        # How far luck can take a total is this shape times a figure for the pair.
        steps = int(np.log(len(matches)) / np.log(_BAND_STEP)) + 2
        n = np.unique(np.round(FEWEST_FOR_VERDICT * _BAND_STEP ** np.arange(steps)))
        return {
            "scale": SCALE,
            "home": _listed(home),
            "away": _listed(away),
            "result": by(
                ["home_score", "away_score", "actual_margin", "outcome"], labels.result_words
            ),
            "when": by(["day", "round_number"], labels.when),
            "rounds": by(["round_number"], labels.round_of),
            "band": {"n": n.tolist(), "reach": (n * sequence_radius(n, np.ones(len(n)))).tolist()},
        }

    def models(self) -> Iterator[tuple[str, dict[str, Any]]]:
        """For each model and loss: its forecasts, and its figures against each of `order`."""
        view, sample = self._view, self._view.sample
        each_loss = [
            (loss, losses(sample, loss), forms(sample, loss)[0], *statements(sample, loss))
            for loss in self.losses
        ]
        for model in view.standings.order:
            own, found = np.flatnonzero(sample.is_by(model)), {}
            own = own[np.argsort(self._place[own])]
            for loss, values, said, side, figure in each_loss:
                rows, pairs = own[~np.isnan(values[own])], view.standings.pairs(loss)
                found[loss.key] = {
                    "match": self._place[rows].tolist(),
                    "loss": np.round(values[rows] * SCALE).astype(np.int64).tolist(),
                    "said": np.round(said[:, rows] * SCALE).astype(np.int64).tolist(),
                    "side": side[rows].tolist(),
                    "figure": _listed(figure[rows]),
                    "against": [
                        _against(figures_of_pair(pair, loss), pair.reach) if pair.n else None
                        for pair in (pairs.of(model, rival) for rival in view.standings.order)
                    ],
                }
            yield model, found


def _against(figures: tuple[str, ...], reach: float) -> list[Any]:
    return [*figures, round(reach, 6) if np.isfinite(reach) else None]
