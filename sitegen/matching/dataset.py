"""The matching stage from end to end, and what it hands on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from sitegen.basics.arrays import Array, codes, sort_order
from sitegen.basics.problems import Problems
from sitegen.matching import averages, calendar, doubts, hints, identity, own, twins
from sitegen.matching.archived import defer_to_archives
from sitegen.matching.bets import Wagers, join_wagers
from sitegen.matching.extra_time import check_extra_time
from sitegen.matching.forecasts import MADE, MARKS, mixed_signals, orient, with_derived
from sitegen.matching.links import link_rows
from sitegen.matching.matches import describe_matches, settle_results
from sitegen.matching.new_year import refuse_stale_years
from sitegen.matching.selection import ROLES, select, select_to_record
from sitegen.matching.stale_labels import forget_stale_labels
from sitegen.matching.status import Status, Tally
from sitegen.reading.rows import FileReport, type_rows
from sitegen.reading.sheets import Sheet, read_sheets
from sitegen.reading.sources import match_files
from sitegen.reading.stored.archive_format import Archive
from sitegen.reading.stored.archives import archive_sheets, find_archives
from sitegen.reading.stored.record_format import Amendment, RecordFile, find_record, record_sheets
from sitegen.settings.config import MatchingSettings
from sitegen.targets.lookups import DERIVED, figure_columns, priced_marks

_HANDED_ON = [
    *("match", "model", "version", "version_number", *MADE, *MARKS, *DERIVED, *ROLES),
    *("frozen", "recorded", "quoted", "winner_only"),
]


@dataclass(frozen=True)
class Dataset:
    """A project's matches and forecasts, with the account of how they were read.

    `matches` is in order of play, and `forecasts["match"]` is a position in it.

    `forecasts` is sorted by match and model. Of a model's forecasts of a match, one `stands`: it is
    scored if the match has an outcome, and is upcoming if not. The others are `earlier` ones that
    it superseded, or stand only for their version.
    """

    matches: pd.DataFrame
    forecasts: pd.DataFrame
    tally: Tally
    files: list[FileReport]
    remarks: list[str]  # on each row that was moved or flipped, or that disagrees with itself
    archives: Sequence[Archive]
    own: pd.DataFrame  # the author's own columns, for each forecast
    wagers: Wagers | None  # unless bets are private
    outlook_sheets: Sequence[Sheet]  # which are not about matches, and so are handed on unread
    record: Sequence[RecordFile] = ()
    amendments: Sequence[Amendment] = ()  # which only the published site remembers

    @property
    def has_old_record(self) -> bool:
        """Whether any forecast went on record in a format that holds only the winner."""
        return bool((self.forecasts["recorded"] & self.forecasts["winner_only"]).any())

    @property
    def has_record(self) -> bool:
        return bool(self.record or self.amendments or self.forecasts["recorded"].any())


def load_dataset(
    project: Path,
    settings: MatchingSettings,
    problems: Problems,
    archives: Sequence[Archive] | None = None,
    keep_all: bool = False,
    to_record: bool = False,
    sheets: list[Sheet] | None = None,
    pending: Sequence[RecordFile] = (),
) -> Dataset:
    """Reads data/, the record and the archives: the project's own, unless others are given.

    In order `to_record` it, the dataset has only the forecasts in data/, and no default names.
    `sheets` are those of data/, if they have been read already. `pending` files are read as
    though they were in the record.
    """
    if sheets is None:
        sheets = read_sheets(match_files(project, settings, problems), settings, problems, keep_all)
    if archives is None:
        archives = find_archives(project, problems)
    record = [*find_record(project, problems), *pending]
    if not (sheets or problems.errors or archives or record):
        problems.warnings.add(
            "no data", "There is no data file in data/. `sitegen init` writes an example."
        )
    sheets += [sheet for file in record for sheet in record_sheets(file, settings)]
    return replace(match_sheets(sheets, archives, settings, problems, to_record), record=record)


def match_sheets(
    sheets: list[Sheet],
    archives: Sequence[Archive],
    settings: MatchingSettings,
    problems: Problems,
    to_record: bool = False,
) -> Dataset:
    """Empties `sheets`, whose text is by far the largest thing in memory."""
    sheets += [
        sheet for archive in archives for sheet in archive_sheets(archive, settings, problems)
    ]
    outlook_sheets = [sheet for sheet in sheets if sheet.holds_outlooks]
    rows = type_rows([sheet for sheet in sheets if not sheet.holds_outlooks], settings, problems)
    of_rows = own.own_columns_of_rows(
        rows,
        {
            sheet.label: sheet.own.set_axis(sheet.own.index + sheet.first_row)
            for sheet in sheets
            if sheet.own is not None and not sheet.holds_outlooks
        },
    )
    sheets.clear()
    own.check_groups(rows, of_rows, settings, problems)
    confirmed = doubts.Confirmed(rows, settings)
    doubts.warn_of_odd_dates(rows, confirmed, problems)
    refuse_stale_years(rows, confirmed, problems)
    identity.mark_identities(rows, confirmed)
    forget_stale_labels(rows)
    links = link_rows(rows, problems)
    stated = describe_matches(rows, links.size, links.key, links.listed, links.predicted)
    stated, replaced_results = settle_results(rows, stated, links.listed, problems)
    matches = calendar.with_defaults(stated, settings).assign(to_come=links.to_come)
    doubts.check_scores(rows, matches, confirmed, problems)
    twins.refuse_twins(rows, stated, confirmed, settings, problems)
    check_extra_time(rows, links, matches, confirmed, problems)

    forecasts = orient(rows, links, matches, settings, problems)
    mixed = mixed_signals(rows, forecasts, problems)
    forecasts = (select_to_record if to_record else select)(rows, forecasts, matches, problems)
    forecasts = with_derived(forecasts, settings).assign(shadowed=forecasts["is_copy"])
    matches, forecasts = defer_to_archives(rows, matches, forecasts, problems)
    hints.warn_of_unmatched(rows, stated, forecasts, links, settings, problems)
    hints.warn_of_misspelt_names(rows, matches, settings, problems)
    hints.object_to_unread_results(rows, matches, forecasts, problems)
    hints.warn_of_missing_scores(rows, matches, forecasts, problems)
    hints.warn_of_undated_flips(rows, matches, forecasts, problems)
    wagers = join_wagers(rows, links, matches, forecasts) if settings.betting else None
    bettors = wagers.bets["bettor"].unique() if wagers else []
    of_outlooks = {name for sheet in outlook_sheets for name in sheet.cells.get("model", ())}
    averages.check_model_names(forecasts, [*bettors, *of_outlooks], settings, problems)
    problems.stop_on_errors()

    columns = [*_HANDED_ON, *figure_columns(forecasts), *priced_marks(forecasts)]
    kept = forecasts.loc[forecasts[ROLES].any(axis=1) & ~forecasts["shadowed"], columns]
    kept["origin"] = kept.index.astype(float)  # an average has none
    with_averages = averages.with_averages(kept, settings)
    is_average = forecasts["model"].map(lambda name: bool(settings.model(name).average_of)).eq(True)
    averaged = len(with_averages) - len(kept) + int(is_average.sum())
    tally = _tally(
        forecasts[~is_average & ~forecasts["is_copy"]], len(mixed), replaced_results, averaged
    )
    remarks = hints.remarks(rows, matches, forecasts, links, mixed)
    extras = own.own_columns_of_forecasts(of_rows, links.listed, forecasts, with_averages, matches)
    matches = calendar.in_order_of_play(matches.drop(columns="result_row"))
    if to_record:
        matches = matches.assign(**stated[["competition", "level", "season", "round"]])
    position = np.argsort(matches.index)
    forecasts = with_averages.assign(match=position[with_averages["match"]])
    wagers = wagers.renumbered(position) if wagers else None
    order = _order(forecasts)
    forecasts, extras = (table.iloc[order].reset_index(drop=True) for table in (forecasts, extras))
    return Dataset(
        matches.reset_index(drop=True),
        forecasts,
        tally,
        rows.files,
        remarks,
        archives,
        extras,
        wagers,
        outlook_sheets,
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


def _order(forecasts: pd.DataFrame) -> Array:
    newest_first = [~forecasts["stands"], *(-forecasts[name] for name in MADE)]
    model = codes(forecasts["model"])
    return sort_order(forecasts["match"], model, *newest_first, forecasts["version_number"])
