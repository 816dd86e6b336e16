"""What the two sides of a match are called, where one is at home and where neither is."""

from dataclasses import dataclass

from sitegen.reading.sides import AWAY, DRAW, HOME


@dataclass(frozen=True)
class Sides:
    home: str
    away: str
    has_home: bool

    def of_pick(self, side: int) -> str:
        return {HOME: self.home, AWAY: self.away, DRAW: "a draw"}.get(side, "toss-up")

    def worded(self, text: str) -> str:
        """A text that was written for home and away."""
        return text.replace("home", self.home).replace("away", self.away)


SIDED = Sides("home", "away", True)
UNSIDED = Sides("first", "second", False)
