"""The teams that each model over- or under-rated."""

from collections.abc import Sequence

import numpy as np
from markupsafe import Markup

from sitegen.arrays import Array
from sitegen.scoring.metrics import shown
from sitegen.scoring.stories import TeamBias, team_bias
from sitegen.website.html import (
    Figure,
    column,
    head,
    row,
    small,
    table,
    text,
    words,
)
from sitegen.website.parts.boards import MODEL
from sitegen.website.parts.dots import Estimates, dots, room_for
from sitegen.website.site import View


def misjudged_teams(view: View) -> tuple[Markup, Figure | None]:
    """Each model's most over- and under-rated team, and the figure of every team."""
    site = view.site
    bias = team_bias(view.standings, *site.team_codes)
    models = [model for model in view.standings.order if bias.n[:, model].any()]
    if not models:
        return Markup(), None
    names = [site.team_names[team] for team in bias.teams]
    spec = "+.1%" if not bias.by_margin else "+.1f" if np.nanmax(np.abs(bias.mean)) > 3 else "+.2f"
    unit = "Predicted minus actual margin" if bias.by_margin else "Predicted minus actual win rate"
    drawn, room = room_for(view, models)
    # Teams with a match or two would fill both ends of the order by chance alone.
    regular = (bias.n > 0) & (bias.n >= bias.n.max(axis=0) / 2)
    mean = np.nansum(bias.mean[:, drawn], axis=1)
    order = [at for at in np.argsort(-mean, kind="stable").tolist() if regular[at, drawn].any()]
    half = room // 2
    bounds = bias.mean - bias.half_width, bias.mean + bias.half_width
    figure = dots(
        view,
        "Over- and under-rated teams",
        f"{unit}, per match. Right of zero is over-rated."
        + (" Both ends of the order are drawn." if len(order) > room else ""),
        Estimates("team", names, [*map(text, names)], models, bias.mean, *bounds, bias.n, spec),
        order if len(order) <= room else order[:half] + order[-half:],
    )
    rows = [
        row(
            [
                head(view.labels[model]),
                *(_extreme(bias, regular, names, model, side, spec) for side in (1, -1)),
            ]
        )
        for model in models
    ]
    columns = [
        column(f"Most {end}-rated", f"{unit}, per match.", words=True) for end in ("over", "under")
    ]
    return table("Most misjudged teams", [MODEL, *columns], rows), figure


def _extreme(
    bias: TeamBias, regular: Array, names: Sequence[str], model: int, side: int, spec: str
) -> str:
    lean = np.where(regular[:, model], bias.mean[:, model] * side, -np.inf)
    at = int(np.argmax(lean))
    if lean[at] <= 0:
        return words("–")
    detail = f"{shown(bias.mean[at, model], spec)} a match, over {bias.n[at, model]:,}"
    return words(text(names[at]) + small(detail))
