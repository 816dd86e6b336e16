"""Which of a model's forecasts of a match counts: the latest that was made in time.

Each version of the model keeps its own latest forecast too, so that versions can be compared.
"""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from sitegen.basics.arrays import Array, codes, group_numbers, sort_order, where
from sitegen.basics.problems import Problems
from sitegen.basics.wording import quoted
from sitegen.matching.forecasts import MADE, MARKS, figures_of, same_values
from sitegen.matching.recorded import (
    OTHER,
    recordable,
    recorded_quotes,
    unscored_copies,
    warn_of_renamed_models,
    weigh,
    with_old_records_completed,
)
from sitegen.matching.status import Status
from sitegen.matching.times import Times, ask_for_timezone
from sitegen.reading.rows import Rows
from sitegen.targets.lookups import figure_columns

# Why a forecast is kept: it is the model's, or its version's, or a later one superseded it.
ROLES = ["stands", "stands_for_version", "earlier"]


def select(
    rows: Rows, forecasts: pd.DataFrame, matches: pd.DataFrame, problems: Problems
) -> pd.DataFrame:
    """Settles which forecasts are scored: their `status` and ROLES.

    Those that the record holds too are marked `is_copy`.
    """
    forecasts = with_old_records_completed(forecasts)
    forecasts, contenders = _in_contention(rows, forecasts, matches, problems)
    if contenders["recorded"].any():
        kick_off = Times.of(matches).take(contenders["match"].to_numpy())
        weighed = weigh(rows, contenders, kick_off, problems)
        _mark_as_copies(forecasts, contenders.index[weighed.is_copy])
        _set_status(forecasts, contenders.index[weighed.is_overruled], Status.OFF_THE_RECORD)
        contenders = contenders.assign(precedence=weighed.precedence)
        contenders = contenders[~weighed.is_copy & ~weighed.is_overruled]
    return _with_winners(rows, forecasts, contenders, problems)


def select_to_record(
    rows: Rows, forecasts: pd.DataFrame, matches: pd.DataFrame, problems: Problems
) -> pd.DataFrame:
    """Settles which of the forecasts in data/ stand, and which of those are `recorded` already."""
    forecasts, contenders = _in_contention(rows, forecasts, matches, problems)
    if contenders["recorded"].any():
        contenders = recordable(contenders)
        forecasts.loc[contenders.index, "recorded"] = contenders["recorded"]
    return _with_winners(rows, forecasts, contenders, problems)


def _set_status(forecasts: pd.DataFrame, those: Iterable[int], status: Status) -> None:
    forecasts["status"] = forecasts["status"].mask(forecasts.index.isin(those), int(status))


def _mark_as_copies(forecasts: pd.DataFrame, those: Iterable[int]) -> None:
    _set_status(forecasts, those, Status.DUPLICATE)
    forecasts["is_copy"] |= forecasts.index.isin(those)


def _in_contention(
    rows: Rows, forecasts: pd.DataFrame, matches: pd.DataFrame, problems: Problems
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """All the forecasts, with a status for those that cannot stand; and those that still can."""
    has_match = forecasts["status"].isin([Status.SCORED, Status.UPCOMING])
    forecasts = forecasts.assign(
        replaced=False,
        is_copy=False,
        precedence=OTHER,
        **_archived_roles(forecasts),
    )
    outranked_in_archive = forecasts.index[forecasts["frozen"] & ~forecasts["stands"]]
    _set_status(forecasts, outranked_in_archive, Status.SUPERSEDED)

    live = forecasts[has_match & ~forecasts["frozen"]]
    late = _late(rows, live, matches, problems)
    _set_status(forecasts, late, Status.LATE)
    _count_unscored_once(rows, forecasts)

    contenders = live[~live.index.isin(late)]
    if contenders["recorded"].any():
        old_quotes, requoted = recorded_quotes(contenders)
        forecasts.loc[old_quotes, "recorded"] = False
        _mark_as_copies(forecasts, requoted)
        contenders = forecasts.loc[contenders.index.drop(requoted)]
        warn_of_renamed_models(rows, contenders, problems)
    return forecasts, contenders


def _count_unscored_once(rows: Rows, forecasts: pd.DataFrame) -> None:
    """Marks the repeats among the forecasts that will not be scored."""
    is_unscored = forecasts["status"].isin([Status.LATE, Status.UNMATCHED, Status.NOT_PLAYED])
    on_record_too = unscored_copies(rows, forecasts[is_unscored])
    _mark_as_copies(forecasts, on_record_too)
    rest = forecasts[is_unscored].drop(on_record_too)
    is_repeat = rest[["key", "model", *MADE, *figure_columns(rest)]].round(9).duplicated()
    _set_status(forecasts, rest.index[is_repeat], Status.DUPLICATE)


def _with_winners(
    rows: Rows, forecasts: pd.DataFrame, contenders: pd.DataFrame, problems: Problems
) -> pd.DataFrame:
    """Gives the ROLES to the best of each model's contenders for each match."""
    copies = _copies_with_no_version(contenders)
    _set_status(forecasts, copies, Status.DUPLICATE)
    contenders = contenders[~contenders.index.isin(copies)]
    for role in "stands", "stands_for_version":
        forecasts[role] |= forecasts.index.isin(contenders.index)
    contested = contenders[contenders.duplicated(["match", "model"], keep=False)]
    if len(contested):
        for column, values in _contest(rows, contested, problems).items():
            forecasts.loc[contested.index, column] = values
    return forecasts


def _archived_roles(forecasts: pd.DataFrame) -> dict[str, Array]:
    """The ROLES that archives give. One that states none has only true forecasts, newest first."""
    frozen, scored = (forecasts[name].to_numpy() for name in ("frozen", "scored"))
    unstated = frozen & forecasts["earlier"].isna().to_numpy()
    is_first = unstated.copy()
    is_first[unstated] = ~forecasts[unstated].duplicated(["match", "model", "version"])
    # Two spellings that an archive holds apart may now be one match.
    stands = frozen & scored
    stands[stands] = ~forecasts[stands].duplicated(["match", "model"])
    return {
        "stands": stands,
        "stands_for_version": is_first | (frozen & forecasts["stands_for_version"].to_numpy()),
        "earlier": np.where(unstated, ~scored, frozen & (forecasts["earlier"] == 1)),
    }


def _copies_with_no_version(forecasts: pd.DataFrame) -> list[int]:
    """Rows that repeat another but for its version, and so are no version of their own."""
    unnamed = forecasts["version"].isna()
    if unnamed.all() or not unnamed.any():
        return []
    figures = forecasts[["match", "model", *MARKS, *MADE, *figure_columns(forecasts)]].round(9)
    copies = figures[unnamed].reset_index().merge(figures[~unnamed].drop_duplicates())
    return list(copies["index"])


def _is_true_forecast(forecasts: pd.DataFrame) -> Array:
    return ~(forecasts["hindsight"] | forecasts["backtest"]).to_numpy()


def _late(rows: Rows, forecasts: pd.DataFrame, matches: pd.DataFrame, problems: Problems) -> Array:
    made = Times.of(forecasts, MADE)
    kick_off = Times.of(matches).take(forecasts["match"].to_numpy())
    true, row = _is_true_forecast(forecasts), forecasts.index.to_numpy()
    ask_for_timezone(rows, row, made, kick_off, true, problems)
    # `record` went by the author's own calendar, which west of UTC may be a day behind its time.
    own_day = rows.table["day"].to_numpy()[row]
    in_time_there = np.isnan(kick_off.time) & (own_day <= kick_off.day) & (made.day <= own_day + 1)
    late = true & made.is_after(kick_off) & ~(in_time_there & forecasts["recorded"].to_numpy())
    problems.warnings.add_each(
        "late predictions",
        where(late & ~forecasts["recorded"].to_numpy()),  # nobody can mend the record
        lambda at: (
            f"{rows.place(row[at])}: {rows.fixture(row[at])} was predicted at {made.text(at)}, "
            f"after kick-off ({kick_off.text(at)}), so it is late and not scored. To score such "
            "rows, mark them hindsight or backtest."
        ),
    )
    return np.asarray(row[late])


def _contest(rows: Rows, forecasts: pd.DataFrame, problems: Problems) -> pd.DataFrame:
    """The status and ROLES of forecasts that share their match and model with another."""
    last_wins = forecasts["last_wins"].to_numpy()
    true, moved = _is_true_forecast(forecasts), forecasts["moved"].to_numpy()
    group = [forecasts["match"].to_numpy(), codes(forecasts["model"])]
    quoted_beside = forecasts["quoted"].to_numpy()
    recorded, precedence = forecasts["recorded"].to_numpy(), forecasts["precedence"].to_numpy()
    newest_first = -np.nan_to_num(Times.of(forecasts, MADE).instant)
    standing = [
        ~true,
        true & moved & (precedence == OTHER),
        precedence,
        newest_first,
        moved,
        quoted_beside,
    ]
    values = figures_of(forecasts)
    # Under "error" the order of equals must not depend on the order of rows.
    later_first = [-forecasts[name].to_numpy() * last_wins for name in ("file", "row")]
    marks = [~forecasts["hindsight"], ~forecasts["backtest"], forecasts["flipped"]]
    version = forecasts["version_number"].to_numpy()
    # The record says which of the versions that it took together was the model's forecast.
    order = sort_order(
        *group, *standing, ~forecasts["scored"], version, *later_first, *values.T, *marks
    )
    row = forecasts.index.to_numpy()[order]
    values = values[order]
    made = Times.of(forecasts, MADE).take(order)

    def first_with_same(*keys: Array) -> Array:
        """For each row in `order`, the first one that agrees with it on its group and `keys`."""
        number, first = group_numbers(*(key[order] for key in (*group, *keys)))
        return np.asarray(first[number])

    position = np.arange(len(order))
    best = first_with_same()
    versions_best = first_with_same(version)
    rival = first_with_same(*standing[:2]) == best
    is_settled = np.isin(best, best[recorded[order]])  # by the record
    ask_for_timezone(rows, row, made, made.take(best), rival & ~is_settled, problems)
    equal = first_with_same(*standing, version)
    duplicate = (position != equal) & same_values(values, values[equal])
    conflict = (position != equal) & ~duplicate
    conflict &= first_with_same(*standing[:2], version) == versions_best
    problems.errors.add_each(
        "conflicting predictions",
        where(conflict & ~last_wins[order[equal]]),
        lambda at: (
            f"{rows.place(row[equal[at]])} and {rows.place(row[at])} give different forecasts of "
            f"{rows.fixture(row[at])} by {quoted(rows.table['model'].iat[row[at]])}, and neither "
            "is the more recent. Add a predicted_at column, or a model or version column if they "
            "are two models or versions; set doubleheaders = true if they are two games; or let "
            'the later row win with conflicts = "last".'
        ),
    )
    status = np.where(position == best, forecasts["status"].to_numpy()[order], Status.SUPERSEDED)
    timely = rival & true[order] & ~np.isnan(made.day)
    return pd.DataFrame(
        {
            "status": np.where(duplicate, Status.DUPLICATE, status),
            "stands": position == best,
            "stands_for_version": position == versions_best,
            "earlier": timely & (position == first_with_same(*standing)) & (position != best),
            "replaced": conflict,
        },
        index=row,
    )
