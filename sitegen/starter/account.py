"""What `init` understood, in words."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from sitegen.basics.wording import counted, listed, quoted, spoken
from sitegen.figures.calls import beyond_the_winner
from sitegen.matching.dataset import Dataset
from sitegen.matching.status import Status
from sitegen.starter.proposal import Draft
from sitegen.starter.trial import Trial
from sitegen.targets.lookups import figure_columns, targets_in
from sitegen.targets.sides import AWAY, HOME


def account(draft: Draft, trial: Trial | None) -> Iterator[str]:
    for source in draft.sources:
        yield f"{listed(source.files, 3)}: {source.about}."
        yield from (f"  {note}" for note in source.notes)
        if blanks := source.source.get("blanks"):
            yield f"  Read as empty cells: {listed(map(quoted, blanks), 6)}."
        if source.left_out:
            yield f"  Left out: {listed(source.left_out, 12)}."
    if draft.ignore:
        yield f"Not about matches, so listed under `ignore`: {listed(draft.ignore, 6)}."
    if draft.passed_over:
        yield f"Not copied, being no table that sitegen reads: {listed(draft.passed_over, 6)}."
    if draft.teams:
        pairs = (f"{others[0]} is {name}" for name, others in draft.teams.items())
        yield f"Teams with two names, now under [teams]: {listed(pairs, 3)}."
    if open_ := [question for question in draft.questions if not question.answer]:
        yield f"Answer {counted(len(open_), 'question')} in sitegen.toml, marked CHOOSE ONE:"
        yield from (f"  {question.text}" for question in open_)
        return
    if trial and trial.error:
        yield f"With these settings, `sitegen build` will stop: {trial.error}"
    if trial and trial.dataset and (len(trial.dataset.matches) or not trial.outlooks):
        yield from _understood(trial.dataset)
    if trial and trial.outlooks:
        yield trial.outlooks.in_words()


def _understood(dataset: Dataset) -> Iterator[str]:
    matches, forecasts = dataset.matches, dataset.forecasts[dataset.forecasts["stands"]]
    rows = forecasts.join(matches.drop(columns="frozen"), on="match")
    played = matches["outcome"].notna()
    found = counted(int(played.sum()), "result"), counted(dataset.tally.read, "prediction")
    yield f"Understood: {' and '.join(found)}."
    for name, own in list(rows.groupby("model", observed=True))[:12]:
        kinds = {
            "chances": own["home_prob"].notna(),
            "margins": own["predicted_margin"].notna(),
            "picks": own["pick"] != 0,
        }
        beyond = (one for one in targets_in(own) if not one.is_about_the_winner)
        kinds |= {one.forecasts: own[one.columns[0]].notna() for one in beyond}
        gives = " and ".join(kind for kind, stated in kinds.items() if stated.any())
        matches_scored = counted(int(own["outcome"].notna().sum()), "match")
        yield f"  {name} gives {gives}: {matches_scored} scored."
    lost = (Status.LATE, Status.UNMATCHED, Status.NOT_PLAYED)
    if counts := [
        f"{n:,} {status.label}"
        for status, n in dataset.tally.by_status.items()
        if n and status in lost
    ]:
        yield f"  Not scored: {', '.join(counts)}. `sitegen check` says why."
    scored = rows[rows["outcome"].notna()]
    if len(rows):
        yield f"For example, {_spelt_out((scored if len(scored) else rows).iloc[0])}."


def _spelt_out(row: pd.Series[float]) -> str:
    """One forecast in words: `3 Mar 2024, Owls v Bats: elo gave Owls 64%; Owls won 24–17`."""
    home, away = (
        str(row[side]) if pd.notna(row[side]) else f"the {side} side" for side in ("home", "away")
    )
    said = []
    if not math.isnan(row["home_prob"]):
        said.append(f"gave {home} {row['home_prob']:.0%}")
    if not math.isnan(margin := row["predicted_margin"]):
        said.append(
            f"had {home if margin > 0 else away} by {abs(margin):.3g}" if margin else "had it level"
        )
    if row["pick"]:
        said.append("picked " + {HOME: home, AWAY: away}.get(int(row["pick"]), "a draw"))
    if not said:
        figures = {name: np.array([row[name]]) for name in figure_columns(row)}
        said.append(f"said {beyond_the_winner(figures)[0]}")
    ending = {1.0: f"{home} won", 0.5: "they drew", 0.0: f"{away} won"}.get(
        row["outcome"], "it is still to come"
    )
    if not math.isnan(row["home_score"]):
        ending += " {:g}–{:g}".format(*sorted((row["home_score"], row["away_score"]), reverse=True))
    elif abs(row["actual_margin"]) > 0:
        ending += f" by {abs(row['actual_margin']):g}"
    when = f"{spoken(row['day'])}, " if pd.notna(row["day"]) else ""
    return f"{when}{home} v {away}: {row['model']} {' and '.join(said)}; {ending}"
