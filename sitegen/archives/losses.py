"""What replacing an archive would lose."""

from collections import Counter

import numpy as np
import pandas as pd

from sitegen.basics.names import loose_key, name_key
from sitegen.basics.problems import Problems
from sitegen.basics.wording import counted, listed
from sitegen.matching.dataset import Dataset, match_sheets
from sitegen.reading.market import MARKET
from sitegen.reading.stored.archive_format import METRICS, PREDICTIONS, RESULTS, Archive
from sitegen.scoring.analysis import Analysis, Scope
from sitegen.settings.config import Settings
from sitegen.system.spreadsheets import read_columns
from sitegen.targets.lookups import targets_in

ON_RECORD = "on record"
_Meeting = tuple[frozenset[str], int]  # the teams, and which of their meetings it is


def lost_from_archive(analysis: Analysis, scope: Scope, old: Archive) -> str:
    """What the archive holds and the live season lacks, in words. A corrected figure is no loss."""
    if old.damage((RESULTS, PREDICTIONS)):
        return _lost_by_count(analysis, scope, old)
    frozen = match_sheets([], [old], Settings(teams=analysis.settings.teams), Problems())
    matches = analysis.dataset.matches
    in_season = matches["season_number"] == analysis.season_number(scope)
    live_matches = matches[in_season & matches["outcome"].notna()]
    before, after = _meetings(frozen.matches), _meetings(live_matches)
    lost = _figures(frozen, before) - _figures(analysis.dataset, after)
    forecasts: Counter[tuple[_Meeting, str]] = Counter()
    for (meeting, model, _), count in lost.items():
        forecasts[meeting, model] = max(forecasts[meeting, model], count)
    spelling = {name_key(name): name for name in frozen.forecasts["model"].cat.categories}
    models = sorted({spelling[model] for _, model in forecasts})
    words = _in_words(len(set(before.values()) - set(after.values())), forecasts.total(), models)
    on_record = sum(count for (_, _, kind), count in lost.items() if kind == ON_RECORD)
    return words + _of_the_record(on_record)


def _lost_by_count(analysis: Analysis, scope: Scope, old: Archive) -> str:
    """A damaged archive's manifest still counts its rows and names its models."""
    standings = analysis.standings(scope).with_backtests()
    live = {name_key(model) for model in standings.models}
    gone = [name for name in old.manifest.models if name_key(name) not in live]
    counts = (
        old.manifest.matches - standings.matches,
        old.manifest.predictions - len(standings.sample),
    )
    words = _in_words(*counts, gone) or (f"the forecasts by {listed(gone, 4)}" if gone else "")
    stored = {} if old.damage([METRICS]) else read_columns(old.folder / METRICS)
    on_record = sum(map(int, stored.get("n_recorded", ()))) - int(
        standings.sample["recorded"].sum()
    )
    return (words or _in_words(0, on_record, [])) + _of_the_record(on_record)


def _of_the_record(count: int) -> str:
    return f", {count:,} of them on record but not in content/record/," if count > 0 else ""


def _in_words(matches: int, predictions: int, models: list[str]) -> str:
    by = f" (by {listed(models, 4)})" if models else ""
    parts = [counted(matches, "match")] if matches > 0 else []
    parts += [counted(predictions, "prediction") + by] if predictions > 0 else []
    return " and ".join(parts)


def _meetings(matches: pd.DataFrame) -> dict[int, _Meeting]:
    """Names each match by its teams and its turn, which no corrected date or score changes."""
    seen: Counter[frozenset[str]] = Counter()
    meetings = {}
    in_order = matches.sort_values(["day", "game"], kind="stable")[["home", "away", "match_id"]]
    for position, home, away, match_id in in_order.itertuples():
        teams = frozenset(map(loose_key, [str(match_id)] if pd.isna(home) else [home, away]))
        seen[teams] += 1
        meetings[position] = teams, seen[teams]
    return meetings


def _figures(dataset: Dataset, meetings: dict[int, _Meeting]) -> Counter[tuple[_Meeting, str, str]]:
    """How many of each kind of figure each model gave for each match, earlier forecasts too."""
    forecasts = dataset.forecasts[dataset.forecasts["match"].isin(meetings)]
    stated = {}
    for target in targets_in(forecasts):
        is_derived = forecasts[target.derived_mark].to_numpy() if target.derived_mark else np.False_
        stated[target.key] = target.is_stated(forecasts) & ~is_derived
    # An old archive may mark the market's prices, which are no longer recorded.
    is_market = forecasts["model"].astype(str).map(name_key) == MARKET
    stated[ON_RECORD] = (forecasts["recorded"] & ~is_market).to_numpy()
    return Counter(
        (meetings[match], name_key(model), kind)
        for kind, rows in stated.items()
        for match, model in forecasts.loc[rows, ["match", "model"]].to_numpy()
    )
