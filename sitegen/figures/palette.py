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
SPARE = LEADERS_IN_COLOUR  # a slot that is free wherever some models are grey


def assign_slots(models: list[str], best_first: list[str]) -> dict[str, int]:
    """While every model can have a colour, it keeps that colour from week to week."""
    coloured = models if len(models) <= len(SHAPES) else best_first[:LEADERS_IN_COLOUR]
    return dict.fromkeys(models, GREY) | {model: slot for slot, model in enumerate(coloured)}
