"""The matching stage from end to end, and what it hands on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from sitegen.archives.format import Archive
from sitegen.archives.precedence import defer_to_archives
from sitegen.archives.reading import archive_sheets, find_archives
from sitegen.arrays import codes, sort_order
from sitegen.config import Settings
from sitegen.console import tracked
from sitegen.matching import averages, calendar, doubts, hints, identity, twins
from sitegen.matching.forecasts import (
    DERIVED,
    MADE,
    MARKS,
    mixed_signals,
    orient,
    with_derived,
)
from sitegen.matching.links import link_rows
from sitegen.matching.matches import describe_matches, settle_results
from sitegen.matching.selection import VALUES, select
from sitegen.matching.status import Status, Tally
from sitegen.problems import Problems
from sitegen.reading.rows import FileReport, type_rows
from sitegen.reading.sheets import Originals, Sheet, read_sheets
from sitegen.reading.sources import find_files

_HANDED_ON = ["match", "model", "version", *MADE, *VALUES, *MARKS, *DERIVED, "earlier", "frozen"]


@dataclass(frozen=True)
class Dataset:
    """`matches` is in order of play, and `forecasts["match"]` is a position in it.

    `forecasts` is sorted by match and model. It holds each model's standing forecast of a match
    (scored if the match has an outcome, else upcoming) and, marked `earlier`, those it superseded.
    """

    matches: pd.DataFrame
    forecasts: pd.DataFrame
    tally: Tally
    files: list[FileReport]
    remarks: list[str]  # on each row that was moved or flipped, or that disagrees with itself
    archives: Sequence[Archive]
    origins: pd.DataFrame  # each row read: its `file` and `row`, and the `match` that it lists

    def own_columns(self, originals: Originals, frames: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
        """The inputs' columns for each forecast: from its own row, or else from its match's."""
        parts = []
        by_file = self.origins.groupby("file").indices if frames else {}
        for number, file in enumerate(self.files):
            if (label := file.label) in originals and number in by_file:
                rows = self.origins.iloc[by_file[number]]
                frame = frames[label].loc[:, ~frames[label].columns.duplicated()]
                parts.append(
                    frame.iloc[rows["row"] - originals[label].first_row].set_axis(rows.index)
                )
        if not parts:
            return pd.DataFrame()
        given = pd.concat(parts).drop(columns="", errors="ignore")
        of_match = given.groupby(self.origins["match"]).first().reindex(self.forecasts["match"])
        own = given.reindex(self.forecasts["origin"]).set_axis(self.forecasts.index)
        return own.where(own.notna(), of_match.set_axis(own.index))


def load_dataset(
    project: Path,
    settings: Settings,
    problems: Problems,
    archives: Sequence[Archive] | None = None,
    originals: Originals | None = None,
) -> Dataset:
    """Reads data/ and the archives, which are the project's own unless others are given."""
    if archives is None:
        archives = find_archives(project, problems)
    files = [file for file in find_files(project, settings, problems) if not file.holds_lineups]
    if not files and not archives:
        problems.warnings.add(
            "no data", "There is no data file in data/. `sitegen init` writes an example."
        )
    sheets = read_sheets(tracked("Reading files", files), settings, problems, originals)
    return match_sheets(sheets, archives, settings, problems)


def match_sheets(
    sheets: list[Sheet], archives: Sequence[Archive], settings: Settings, problems: Problems
) -> Dataset:
    """Empties `sheets`, whose text is by far the largest thing in memory."""
    sheets += [sheet for archive in archives for sheet in archive_sheets(archive, problems)]
    rows = type_rows(sheets, settings, problems)
    sheets.clear()
    confirmed = doubts.Confirmed(rows, settings)
    doubts.warn_of_odd_dates(rows, confirmed, problems)
    identity.mark_identities(rows, confirmed)
    links = link_rows(rows, problems)
    stated = describe_matches(rows, links.size, links.key, links.listed, links.predicted)
    stated, replaced_results = settle_results(rows, stated, links.listed, problems)
    matches = calendar.with_defaults(stated, settings).assign(to_come=links.to_come)
    doubts.check_scores(rows, matches, confirmed, problems)
    twins.refuse_twins(rows, stated, confirmed, settings, problems)
    hints.warn_of_reused_ids(rows, matches, links, problems)

    forecasts = orient(rows, links, matches, settings, problems)
    mixed = mixed_signals(rows, forecasts, problems)
    forecasts = select(rows, forecasts, matches, problems)
    forecasts = with_derived(forecasts, settings).assign(shadowed=False)
    matches, forecasts = defer_to_archives(rows, matches, forecasts, problems)
    hints.warn_of_unmatched(rows, stated, forecasts, settings, problems)
    hints.warn_of_misspelt_names(rows, matches, settings, problems)
    hints.object_to_unread_results(rows, matches, forecasts, problems)
    hints.warn_of_undated_flips(rows, matches, forecasts, problems)
    averages.check_model_names(forecasts, settings, problems)
    problems.stop_on_errors()

    standing = forecasts["status"].isin([Status.SCORED, Status.UPCOMING]) | forecasts["earlier"]
    kept = forecasts.loc[standing & ~forecasts["shadowed"], _HANDED_ON]
    kept["origin"] = kept.index.astype(float)  # an average has none
    with_averages = averages.with_averages(kept, settings)
    is_average = forecasts["model"].map(lambda name: bool(settings.model(name).average_of)).eq(True)
    averaged = len(with_averages) - len(kept) + int(is_average.sum())
    tally = _tally(forecasts[~is_average], len(mixed), replaced_results, averaged)
    remarks = hints.remarks(rows, matches, forecasts, mixed)
    matches = calendar.in_order_of_play(matches.drop(columns="result_row"))
    position = np.append(np.argsort(matches.index), -1)
    forecasts = _in_order(with_averages.assign(match=position[with_averages["match"]]))
    origins = rows.table[["file", "row"]].assign(match=position[links.listed])
    return Dataset(
        matches.reset_index(drop=True), forecasts, tally, rows.files, remarks, archives, origins
    )


def _tally(
    forecasts: pd.DataFrame, mixed_signals: int, replaced_results: int, averaged: int
) -> Tally:
    live = ~forecasts["frozen"]
    scored = forecasts["status"] == Status.SCORED
    counts = np.bincount(forecasts["status"][live], minlength=len(Status)).tolist()
    return Tally(
        by_status=dict(zip(Status, counts, strict=True)),
        moved=int((live & scored & forecasts["moved"]).sum()),
        flipped=int((live & scored & forecasts["flipped"]).sum()),
        mixed_signals=mixed_signals,
        replaced_predictions=int(forecasts["replaced"].sum()),
        replaced_results=replaced_results,
        from_archives=int((scored & ~live).sum() - (scored & forecasts["shadowed"]).sum()),
        averaged=averaged,
    )


def _in_order(forecasts: pd.DataFrame) -> pd.DataFrame:
    made = [-forecasts[name] for name in MADE]
    order = sort_order(forecasts["match"], codes(forecasts["model"]), forecasts["earlier"], *made)
    return forecasts.iloc[order].reset_index(drop=True)
