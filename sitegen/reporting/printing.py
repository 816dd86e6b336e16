"""What `sitegen score` prints."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import starmap
from typing import Any

from sitegen.figures.boards import main_metrics
from sitegen.figures.breakdowns import by_group_and_model
from sitegen.figures.changes import Adviser
from sitegen.figures.findings import NOTHING_SCORED
from sitegen.figures.leaderboards import leaderboard, other_targets
from sitegen.figures.view import Labels, View
from sitegen.reporting import exports, terminal
from sitegen.scoring.analysis import OVERALL, Analysis, Scope, by_scope
from sitegen.scoring.groups import Division
from sitegen.scoring.narrowing import Narrowing
from sitegen.scoring.sample import Sample
from sitegen.scoring.standings import Standings, standings_of_each


def scores(
    labels: Labels,
    format: str,
    by: list[str],
    competition: str | None,
    season: str | None,
    **dates: Any,
) -> str:
    """The scores of the matches that are asked for, as tables, CSV or JSON."""
    analysis, narrowing = labels.analysis, Narrowing(labels.analysis, private=True)
    divisions, asked = narrowing.divisions_named(by), analysis.find(None, competition, season)
    narrowed = narrowing.to(competition=competition, season=season, **dates)
    if format == "table":
        if not len(narrowed.sample):
            empty = "No scored match is in those dates." if analysis.samples else NOTHING_SCORED
            return f"{empty}\n"
        if divisions:
            return _by_group(
                View(labels, narrowed.scope, narrowing.standings(narrowed)),
                divisions,
                narrowed.words,
            )
        each = _standings(analysis, narrowed.sample, asked.__contains__)
        parts = [_leaderboard(View(labels, *one), narrowing.to(**dates).words) for one in each]
        is_everything = len(narrowed.sample) == len(analysis.sample)
        return "\n".join([*parts, *(_what_to_change(labels) if is_everything else ())])
    if divisions:
        names, groups = (
            [one.name for one in divisions],
            narrowing.groups(divisions, narrowed.sample),
        )
    else:
        names, groups = (
            [*exports.SCOPE_COLUMNS],
            _standings(analysis, narrowed.sample, partial(_is_within, asked)),
        )
    frame = exports.metrics_frame(analysis, names, groups)
    return terminal.exported(frame, format)


def _is_within(asked: Sequence[Scope], scope: Scope) -> bool:
    """Whether all of a scope was asked for. A wider one would be only partly there."""
    return (
        scope in asked or OVERALL in asked or scope._replace(kind="competition", season="") in asked
    )


def _standings(
    analysis: Analysis, sample: Sample, is_wanted: Callable[[Scope], bool]
) -> Iterator[tuple[Scope, Standings]]:
    samples = {scope: own for scope, own in by_scope(sample).items() if is_wanted(scope)}
    if all(len(own) == len(analysis.samples[scope]) for scope, own in samples.items()):
        return ((scope, analysis.standings(scope)) for scope in samples)  # as the site has them
    return zip(samples, standings_of_each([*samples.values()], analysis.rules), strict=True)


def _leaderboard(view: View, when: str) -> str:
    title = ", ".join(filter(None, (view.scope.title, when)))
    boards = [(f"{title}: {view.findings.headline.text}", leaderboard(view).full)]
    boards += [(f"{one.name.text}: {one.finding}", one.in_full) for one in other_targets(view)]
    return "\n".join(starmap(terminal.titled, boards))


def _what_to_change(labels: Labels) -> Iterator[str]:
    adviser = Adviser(labels)
    yield "What to change"
    for model in labels.analysis.standings(OVERALL).order:
        found = adviser.of(model)
        yield f"\n{labels.names[model]}"
        for at, change in enumerate(found.changes, 1):
            yield f"  {at}. {change.finding}\n     {change.evidence}"
            yield from (f"       {line}" for line in change.paste.splitlines())
        yield from (f"  {words}" for words in (found.instead, *found.remarks) if words)
    yield ""


def _by_group(view: View, divisions: Sequence[Division], where: str) -> str:
    table = by_group_and_model(view, divisions, main_metrics(view))
    return terminal.titled(", ".join(filter(None, (table.label, where))), table)
