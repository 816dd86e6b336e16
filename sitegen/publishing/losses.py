"""What replacing the published site would lose."""

import csv
import io
from collections import Counter, defaultdict
from collections.abc import Iterable


def lost_from_site(old_downloads: Iterable[str], new_downloads: Iterable[str]) -> int:
    """How many of the old downloads' scored predictions the new ones lack.

    One survives under its model and match or, after a renaming, under its date and figures.
    """

    def read(downloads: Iterable[str]) -> dict[tuple[str, ...], list[tuple[str, ...]]]:
        found = defaultdict(list)
        for row in (row for text in downloads for row in csv.DictReader(io.StringIO(text))):
            day = row.get("date", "")[:10]
            names = (row.get(name) or "" for name in ("model", "home", "away"))
            figures = (row.get(name) or "" for name in ("home_prob", "predicted_margin", "outcome"))
            found[day, *names].append((day, *figures))
        return found

    old, new = read(old_downloads), read(new_downloads)
    gone = Counter(
        figures for key, rows in old.items() for figures in rows[len(new.get(key, ())) :]
    )
    come = Counter(
        figures for key, rows in new.items() for figures in rows[len(old.get(key, ())) :]
    )
    return (gone - come).total()
