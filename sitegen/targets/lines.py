"""What a bet can be on, and how one against a line is settled."""

lazy import numpy as np

from sitegen.targets.sides import favoured
lazy from sitegen.basics.arrays import Array

# A bet is on HOME, AWAY or DRAW, or else on one of these. No score can settle an OTHER.
OVER, UNDER, OTHER = 3, 4, 5
# How a bet ended: the share of its stake that won or, below zero, lost. The rest is returned.
ENDINGS = {"won": 1.0, "half won": 0.5, "push": 0.0, "half lost": -0.5, "lost": -1.0}
WORD_FOR = {share: word for word, share in ENDINGS.items()}
VOID = 9.0  # it does not count


def share_won(lead: Array, line: Array) -> Array:
    """How each bet ends, as in ENDINGS, when its side's `lead` has the handicap `line` added.

    A quarter line is two half bets, on the lines a quarter to either side of it.
    """
    step = np.where(line % 0.5 == 0.25, 0.25, 0)
    halves = favoured(lead + line - step) + favoured(lead + line + step)
    return np.asarray(np.where(np.isnan(lead + line), np.nan, halves / 2))
