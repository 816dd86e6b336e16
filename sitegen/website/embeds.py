"""What an author can call between {{ and }} in a Markdown page."""

from collections.abc import Callable

from markupsafe import Markup

from sitegen.outlooks.catalogue import WholeCatalogue
from sitegen.website.site import Site
from sitegen.website.theme import Theme


def embeds(
    site: Site, theme: Theme, root: str, anchors: set[str]
) -> dict[str, Callable[..., object]]:
    catalogue = WholeCatalogue(site.labels, site.ledger, site.outlooks, adviser=site.adviser)

    def drawn(find: Callable[..., object]) -> Callable[..., Markup]:
        return lambda *names, **options: Markup(
            theme.render("embed.html", site.addresses(root), anchors, shown=find(*names, **options))
        )

    return {
        "chart": drawn(catalogue.chart),
        "table": drawn(catalogue.table),
        "changes": drawn(catalogue.changes),
        "figure": catalogue.figure,
        "finding": catalogue.finding,
    }
