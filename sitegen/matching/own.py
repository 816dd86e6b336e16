"""The author's own columns, for each forecast."""

from collections.abc import Mapping

import pandas as pd

from sitegen.basics.arrays import Array, codes
from sitegen.basics.problems import Problems
from sitegen.basics.wording import did_you_mean, quoted
from sitegen.reading.rows import Rows
from sitegen.settings.columns import GROUP, group_column
from sitegen.settings.config import MatchingSettings


def own_columns_of_rows(rows: Rows, frames: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """The author's own columns for each row. `frames` has each file's, by row number."""
    by_file = rows.table.groupby("file").indices if frames else {}
    parts = [
        frames[label].loc[rows.table["row"].iloc[at]].set_axis(at)
        for file, at in by_file.items()
        if (label := rows.files[int(str(file))].label) in frames
    ]
    return pd.concat(parts) if parts else pd.DataFrame()


def own_columns_of_forecasts(
    of_rows: pd.DataFrame,
    listed: Array,
    read: pd.DataFrame,
    kept: pd.DataFrame,
    matches: pd.DataFrame,
) -> pd.DataFrame:
    """For each of `kept`: from its own row, or else from its match's.

    `read` is every forecast that was read, and `listed` the match that each row lists.
    """
    if not len(of_rows.columns):
        return pd.DataFrame(index=kept.index)

    def filled(values: pd.DataFrame, others: pd.DataFrame) -> pd.DataFrame:
        return values.where(values.notna(), others.set_axis(kept.index))

    def key(forecasts: pd.DataFrame) -> pd.MultiIndex:
        return pd.MultiIndex.from_arrays([forecasts["match"], forecasts["model"].astype(str)])

    own = of_rows.reindex(kept["origin"]).set_axis(kept.index)
    if (shadowed := read[read["shadowed"]]).size:
        # The copy in data/ may have columns that were not asked for when this one was stored.
        copies = of_rows.reindex(shadowed.index).set_axis(key(shadowed)).groupby(level=[0, 1])
        own = filled(own, copies.first().reindex(key(kept)))
    own = filled(own, of_rows.groupby(listed[of_rows.index]).first().reindex(kept["match"]))
    season = [codes(matches[name])[kept["match"]] for name in ("competition", "season")]
    for name in (name for name in own.columns if name.startswith(GROUP)):
        # A model whose files lack the column takes the value on which the other models agree.
        lacks = own[name].groupby([codes(kept["model"]), *season]).transform("count") == 0
        by_match = own[name].groupby(kept["match"])
        agreed = by_match.transform("first").where(by_match.transform("nunique") == 1)
        own[name] = own[name].mask(lacks, agreed)
    return own


def check_groups(
    rows: Rows, own: pd.DataFrame, settings: MatchingSettings, problems: Problems
) -> None:
    headers = [header for file in rows.files for header in file.ignored]
    for name in settings.groups if (rows.table["predicts"] & ~rows.table["frozen"]).any() else ():
        if group_column(name) not in own:
            problems.errors.add(
                "unknown groups",
                f"sitegen.toml: groups names the column {quoted(name)}, but no file has it."
                + did_you_mean(name, headers),
            )
