"""The form of a target that ends in one of several ways."""

lazy import numpy as np

from sitegen.targets.measures import Rows
from sitegen.targets.target import Target
lazy from sitegen.basics.arrays import Array


class Choice(Target):
    """A forecast names one of the ways, or gives each a chance.

    One that names a way is scored by whether it was right. One that gives chances declares its
    `ways`, and can then take the scores below as its metrics.
    """

    def ways(self, rows: Rows) -> tuple[Array, Array]:
        """The chances that were given, and which happened, with a row for each way in order."""
        raise NotImplementedError

    def rps(self, rows: Rows) -> Array:
        """The mean squared gap in the cumulative chances, from 0 to 1 (Epstein, 1969)."""
        chances, happened = self.ways(rows)
        gaps = (chances - happened).cumsum(axis=0)[:-1]  # the last is always 0
        return np.asarray((gaps**2).mean(axis=0))

    def log_loss(self, rows: Rows) -> Array:
        """The surprise at what happened: −ln of the chance that it was given."""
        chances, happened = self.ways(rows)
        with np.errstate(divide="ignore"):
            return np.asarray(0 - np.log((chances * happened).sum(axis=0)))

    def brier(self, rows: Rows) -> Array:
        """The squared gaps between the chances and what happened, summed: 0 to 2 (Brier, 1950)."""
        chances, happened = self.ways(rows)
        return np.asarray(((chances - happened) ** 2).sum(axis=0))
