"""What an author can call between {{ and }} in a Markdown page."""

from collections.abc import Callable

from markupsafe import Markup

from sitegen.basics.names import name_key
from sitegen.figures.changes import Adviser
from sitegen.outlooks.catalogue import WholeCatalogue
from sitegen.website.site import Site
from sitegen.website.theme import Theme


def embeds(
    site: Site, theme: Theme, root: str, anchors: set[str]
) -> dict[str, Callable[..., object]]:
    def catalogued(kind: str) -> Callable[..., object]:
        def find(*names: object, **options: object) -> object:
            adviser = _adviser_for(site, [*names, options.get("model"), options.get("models")])
            catalogue = WholeCatalogue(adviser.labels, site.ledger, site.outlooks, adviser=adviser)
            return getattr(catalogue, kind)(*names, **options)

        return find

    def drawn(find: Callable[..., object]) -> Callable[..., Markup]:
        return lambda *names, **options: Markup(
            theme.render("embed.html", site.addresses(root), anchors, shown=find(*names, **options))
        )

    pictures = {kind: drawn(catalogued(kind)) for kind in ("chart", "table", "changes")}
    return {**pictures, "figure": catalogued("figure"), "finding": catalogued("finding")}


def _adviser_for(site: Site, asked_for: list[object]) -> Adviser:
    """The pages' own figures, unless an embed names a bookmaker that those leave out."""
    names = {
        name_key(str(name))
        for one in asked_for
        for name in (one if isinstance(one, list | tuple) else [one])
    }
    for model in site.labels.spare_bookmakers:
        if names & {name_key(model), name_key(site.labels.names[model])}:
            return site.of_every_model
    return site.adviser
