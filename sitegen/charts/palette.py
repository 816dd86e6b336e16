"""A model's colour and shape. The colours are the stylesheet's, so charts follow dark mode."""

SHAPES = (
    "circle",
    "square",
    "triangle-up",
    "diamond",
    "triangle-down",
    "cross",
    "triangle-right",
    "triangle-left",
)
GREY = len(SHAPES)
LEADERS_IN_COLOUR = 6


def assign_slots(count: int, best_first: list[int]) -> list[int]:
    """While every model can have a colour, it keeps that colour from week to week."""
    if count <= len(SHAPES):
        return list(range(count))
    leaders = best_first[:LEADERS_IN_COLOUR]
    return [leaders.index(model) if model in leaders else GREY for model in range(count)]
