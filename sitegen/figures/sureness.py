"""The one scale of words for how sure a finding is.

A word follows the chance as the reader sees it, rounded. Proof is a stricter test than any chance,
and so is a mark of its own.
"""

from sitegen.basics.wording import chance
from sitegen.scoring.intervals import FEWEST_FOR_VERDICT
from sitegen.scoring.pairs import Pair

PROBABLE = 80  # in per cent
VERY_LIKELY = 95
PROVED = "proved"
TOO_CLOSE = "too close to call"
TOO_EARLY = "too early to say"


def how_likely(p: float) -> str:
    """The word for whichever of a thing and its opposite is the likelier; none, if it is close."""
    if not (shown := chance(p))[0].isdigit():
        return "almost certainly"
    sure = max(per_cent := int(shown.removesuffix("%")), 100 - per_cent)
    return "very likely" if sure >= VERY_LIKELY else "probably" if sure >= PROBABLE else ""


def with_chance(p: float) -> str:
    """The chance that stands beside a word."""
    return f"({chance(p)} chance)"


def better_or_worse(pair: Pair) -> str:
    """How a model stands to its rival, such as `probably better`."""
    if pair.n < FEWEST_FOR_VERDICT:
        return TOO_EARLY
    if not (likely := how_likely(pair.chance_better)):
        return TOO_CLOSE
    return f"{likely} {'better' if pair.chance_better > 0.5 else 'worse'}"


def proof(pair: Pair) -> tuple[str, ...]:
    """The mark of a gap that is proved, as a cell's notes."""
    return () if pair.verdict == "undecided" else (PROVED,)
