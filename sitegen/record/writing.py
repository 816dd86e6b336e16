"""Adding the upcoming forecasts that are new or changed to the record."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from sitegen.basics.arrays import Array
from sitegen.basics.names import name_key
from sitegen.basics.problems import Problems, UserError
from sitegen.basics.wording import counted, joined
from sitegen.matching.dataset import Dataset, load_dataset
from sitegen.matching.forecasts import MARKS
from sitegen.outlooks.scoring import Outlooks
from sitegen.reading.dates import DAY, clock_seconds
from sitegen.reading.market import DEFAULT_MODEL, MARKET
from sitegen.reading.stored import record_format
from sitegen.reading.stored.record_format import RecordFile
from sitegen.reporting.outlooks import unrecorded
from sitegen.reporting.stored_rows import stored_predictions
from sitegen.settings.columns import RESULT
from sitegen.settings.config import Settings
from sitegen.system.safe_writes import only_writer, write_whole
from sitegen.system.spreadsheets import guarded, to_csv
from sitegen.targets import TARGETS
from sitegen.targets.lookups import DERIVED, has_own_figure, targets_in

_LEFT_OUT = (*RESULT, *MARKS, *DERIVED, "stands_for_version", "earlier", "recorded")
_CLOCKS_MAY_DIFFER = timedelta(seconds=5)


@dataclass(frozen=True)
class Recorded:
    forecasts: int
    matches: int
    too_late: int  # matches that have kicked off, and have a forecast that is not on record
    outlooks: int
    file: RecordFile  # which is written only if there is anything new

    @property
    def is_new(self) -> bool:
        return bool(self.forecasts or self.outlooks)

    def summary(self, dry_run: bool = False) -> str:
        of_matches = f"{counted(self.forecasts, 'forecast')} of {counted(self.matches, 'match')}"
        parts = [of_matches] * bool(self.forecasts)
        parts += [counted(self.outlooks, "outlook")] * bool(self.outlooks)
        done = f"{'Would record' if dry_run else 'Recorded'} {joined(parts)} in {self.file.label}."
        late = f" Left out, having kicked off: {counted(self.too_late, 'match')}."
        return (done if self.is_new else "Nothing new to record.") + late * bool(self.too_late)


def now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


def record(
    project: Path, settings: Settings, problems: Problems, draft_folder: Path | None = None
) -> Recorded:
    """Records the upcoming forecasts. For a dry run, the file goes to a `draft_folder`."""
    folder = project / record_format.FOLDER
    with only_writer(folder):
        dataset = load_dataset(project, settings, problems, to_record=True)
        outlooks = Outlooks.read(dataset.outlook_sheets, settings, problems)
        of_outlooks = unrecorded(outlooks) if outlooks else pd.DataFrame()
        problems.finish()
        time, rows = _unused_time(dataset), _unrecorded(dataset, settings)
        match = dataset.forecasts["match"].to_numpy()[rows]
        is_late = _has_kicked_off(dataset.matches.iloc[match], time, settings.timezone)
        file = RecordFile((draft_folder or folder) / time.strftime(record_format.NAME), time)
        if len(of_outlooks) or not is_late.all():
            write_whole(file.path, _as_csv(dataset, rows[~is_late], of_outlooks, time))
    in_time, too_late = (len(np.unique(match[those])) for those in (~is_late, is_late))
    return Recorded(int((~is_late).sum()), in_time, too_late, len(of_outlooks), file)


def _unused_time(dataset: Dataset) -> datetime:
    """A time that no file of the record has: now, or else the next second."""
    time, last = now(), dataset.record[-1] if dataset.record else None
    if last and last.time > time + _CLOCKS_MAY_DIFFER:
        raise UserError(
            f"{last.label} is dated after this computer's clock ({record_format.stamp(time)}). "
            "Set the clock right, and record again."
        )
    return max(time, last.time + timedelta(seconds=1)) if last else time


def _unrecorded(dataset: Dataset, settings: Settings) -> Array:
    """The forecasts to record. If one of a model's versions changed, all go in together."""
    forecasts = dataset.forecasts
    waiting = forecasts[
        dataset.matches["outcome"].isna().to_numpy()[forecasts["match"]]
        & forecasts["stands_for_version"]
        & forecasts["origin"].notna()  # an average follows from its members
        & ~forecasts[[*MARKS]].any(axis=1)
        & ~_is_the_bookmakers(forecasts, settings)
    ]
    is_known = waiting.groupby(["match", "model"], observed=True)["recorded"].transform("all")
    return np.asarray(waiting.index[~is_known])


def _is_the_bookmakers(forecasts: pd.DataFrame, settings: Settings) -> pd.Series[bool]:
    """Prices that are not the author's forecast, though an author may write one as fair odds."""
    is_only_prices = ~has_own_figure(forecasts, targets_in(forecasts))
    # Odds in a list of fixtures name no model, so beside named ones they are nobody's own.
    others = [MARKET, settings.benchmark or MARKET, *[DEFAULT_MODEL] * (not is_only_prices.all())]
    model = forecasts["model"].astype(str).map(name_key)
    return forecasts["quoted"] | (is_only_prices & model.isin([*map(name_key, others)]))


def _has_kicked_off(matches: pd.DataFrame, time: datetime, timezone: str | None) -> Array:
    """Whether each match has begun. One with no time is taken to start as its day ends."""
    # With no zone set, it is this computer's.
    today = time.astimezone(ZoneInfo(timezone) if timezone else None).toordinal()
    seconds = clock_seconds(time)
    ahead = matches["day"] * DAY + matches["time"] - matches["offset"].fillna(0) - seconds
    if (unsure := matches[matches["offset"].isna() & (ahead.abs() <= DAY)]).size:
        raise UserError(
            f"{unsure['home'].iat[0]} v {unsure['away'].iat[0]} kicks off within a day of now, at "
            "a time that has no zone, so it may have begun. Set timezone in sitegen.toml, such as "
            'timezone = "Europe/London".'
        )
    return np.where(matches["time"].notna(), ahead <= 0, matches["day"] < today)


def _as_csv(dataset: Dataset, rows: Array, of_outlooks: pd.DataFrame, time: datetime) -> bytes:
    """The forecasts as their author stated them, and so with no derived figure."""
    stored = stored_predictions(dataset).iloc[rows]
    for target in (one for one in TARGETS if one.derived_mark):
        stored.loc[stored[target.derived_mark], target.columns[0]] = np.nan
    if len(of_outlooks):
        stored = pd.concat([stored, of_outlooks], ignore_index=True)
    stored.insert(0, "record_format", record_format.VERSION)
    stored.insert(1, "recorded_at", record_format.stamp(time))
    return to_csv(guarded(stored.drop(columns=list(_LEFT_OUT), errors="ignore")))
