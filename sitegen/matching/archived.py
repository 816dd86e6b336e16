"""Where live data and a season archive disagree, the archive stands."""

import numpy as np
import pandas as pd

from sitegen.basics.arrays import Array, codes, group_numbers
from sitegen.basics.problems import Problems
from sitegen.basics.wording import quoted
from sitegen.matching.forecasts import figures_of, same_values
from sitegen.matching.matches import ARCHIVE_STANDS
from sitegen.matching.status import Status
from sitegen.reading.rows import Rows
from sitegen.settings.columns import RESULT
from sitegen.targets.lookups import WINNER_COLUMNS, figure_columns, says_who_wins


def defer_to_archives(
    rows: Rows, matches: pd.DataFrame, forecasts: pd.DataFrame, problems: Problems
) -> tuple[pd.DataFrame, pd.DataFrame]:
    if not matches["frozen"].any():
        return matches, forecasts
    strays = _strays(rows, matches, problems)
    matches = matches.assign(
        **{name: matches[name].mask(strays) for name in RESULT}, listed=matches["listed"] & ~strays
    )
    match = forecasts["match"].to_numpy()
    sealed = np.append(matches["frozen"], False)[match] & ~forecasts["frozen"]
    stray = np.append(strays, False)[match]
    scored = forecasts["status"] == Status.SCORED
    # A backtest of a version that came after the archive disputes nothing in it.
    added = sealed & forecasts["stands_for_version"] & _is_new_version(forecasts)
    added &= ~forecasts["stands"] | forecasts["backtest"]
    live = forecasts[sealed & scored & ~added]
    pairs = live.reset_index(names="live").merge(
        forecasts[forecasts["frozen"]], on=["match", "model"], suffixes=("", "_frozen")
    )
    # An old archive had no room for more than the winner, so nothing else can differ from it.
    further = [name for name in figure_columns(live) if name not in WINNER_COLUMNS]
    pairs.loc[pairs["winner_only_frozen"], further] = np.nan
    agreeing = pairs[same_values(figures_of(pairs), figures_of(pairs, "_frozen"))]
    in_old_archive = forecasts["match"][forecasts["frozen"] & forecasts["winner_only"]]
    may_differ = says_who_wins(live) | ~live["match"].isin(in_old_archive)
    differing = live.index[may_differ].difference(agreeing["live"].tolist())
    problems.warnings.add_each(
        "predictions that differ from an archive",
        differing[~forecasts.loc[differing, "recorded"]],  # nobody can mend the record
        lambda row: (
            f"{rows.place(row)}: the forecast of {rows.fixture(row)} by "
            f"{quoted(rows.table['model'].iat[row])} is not the one in its season's archive. "
            f"{ARCHIVE_STANDS}"
        ),
    )
    status = forecasts["status"].mask(stray & scored, int(Status.OVERRULED))
    status[live.index] = int(Status.SUPERSEDED)
    status[agreeing.loc[agreeing["scored_frozen"], "live"]] = int(Status.SCORED)
    status[differing] = int(Status.OVERRULED)
    return matches, forecasts.assign(
        status=status.mask(added, int(Status.SUPERSEDED)),
        shadowed=forecasts["shadowed"] | (sealed & ~added) | stray,
        stands=forecasts["stands"] & ~added,
        earlier=forecasts["earlier"] & ~added,
    )


def _is_new_version(forecasts: pd.DataFrame) -> Array:
    """Whether an archive has its model's forecast of the match, but none by its version."""
    match, frozen = forecasts["match"].to_numpy(), forecasts["frozen"].to_numpy()
    of_model, _ = group_numbers(match, codes(forecasts["model"]))
    of_version, _ = group_numbers(of_model, version := codes(forecasts["version"]))
    is_new = np.isin(of_model, of_model[frozen]) & ~np.isin(of_version, of_version[frozen])
    return np.asarray(is_new & (version >= 0))


def _strays(rows: Rows, matches: pd.DataFrame, problems: Problems) -> Array:
    """Live results that an archived season lacks."""
    frozen = matches["frozen"].to_numpy()
    live = matches["outcome"].notna().to_numpy() & ~frozen
    season, _ = group_numbers(codes(matches["competition"]), codes(matches["season"]))
    added = live & np.isin(season, season[frozen])
    problems.warnings.add_each(
        "results that an archive lacks",
        matches["result_row"].to_numpy()[added],
        lambda at: (
            f"{rows.place(at)}: {rows.fixture(at)} is not in its season's archive. If a team was "
            f"renamed, add the old name under [teams]. {ARCHIVE_STANDS}"
        ),
    )
    return np.asarray(added)
