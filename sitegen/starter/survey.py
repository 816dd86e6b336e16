"""From someone's tables to draft settings: by recipe where one fits, else by inference."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain

from sitegen.basics.names import natural_key
from sitegen.basics.wording import listed
from sitegen.reading.formats import DATABASES, WORKBOOKS
from sitegen.reading.formats.table import Table
from sitegen.reading.sources import fit
from sitegen.starter import known_files, outlooks
from sitegen.starter.groups import likely_groups
from sitegen.starter.inference import infer
from sitegen.starter.inference.log import Log
from sitegen.starter.inference.side_by_side import side_by_side
from sitegen.starter.proposal import COLUMNS, Draft, Proposal, Question, no_change

_SHARE_OF_HEADERS_IN_COMMON = 0.75


def survey(files: Mapping[str, Sequence[Table]], others: set[str], passed_over: list[str]) -> Draft:
    """Settings for some files' tables, by their labels. `others` labels the rest of data/."""
    draft, everything = Draft(), {*files, *others}
    by_recipe, groups = _sorted_out(files)
    for tables in by_recipe.values():
        proposal = known_files.follow(list(tables.values()), draft)
        proposal.files = _globs(list(tables), everything - tables.keys())
        draft.sources.append(proposal)

    in_use = [*by_recipe.values()]
    for group in list(groups):
        if found := outlooks.propose(Log(group), is_alone=len(groups) + len(in_use) == 1):
            found.files = _globs(list(group), everything - group.keys())
            draft.sources.append(found)
            in_use.append(groups.pop(groups.index(group)))
    logs = {log: group for group in groups for log in side_by_side(group)}
    usable = infer(list(logs), draft) if logs else []
    for log in usable:
        if log.proposal.columns or log.proposal.questions:
            group = logs[log]
            log.proposal.files = _globs(log.labels, everything - group.keys())
            _name_the_part(log.proposal, group, files)
            draft.sources.append(log.proposal)
    in_use += [logs[log] for log in usable]
    read = set(chain(*in_use))
    draft.ignore = [
        _exactly(label)
        for label, tables in files.items()
        if label not in read and any(t.size for t in tables)
    ]
    draft.passed_over = passed_over
    mapped = [header for source in draft.sources for header in source.headers]
    draft.groups = likely_groups(chain(*map(dict.values, in_use)), mapped)
    unread = [*draft.ignore, *passed_over]
    if (
        unread
        and usable
        and not (by_recipe or draft.questions or any(log.forecasts for log in usable))
    ):
        draft.sources[0].questions.append(
            Question(
                f"No forecast was found. If they are in {listed(unread, 3)}, give each row there "
                "its teams and date under a header, and run init afresh. Or are there none?",
                COLUMNS,
                [no_change("there are none: these are only results")],
            )
        )
    return draft


def _sorted_out(
    files: Mapping[str, Sequence[Table]],
) -> tuple[dict[str, dict[str, Table]], list[dict[str, Table]]]:
    """The tables that each recipe knows, and the rest in groups that are alike, by their labels."""
    by_recipe: dict[str, dict[str, Table]] = defaultdict(dict)
    groups: list[dict[str, Table]] = []
    for label in sorted(files, key=natural_key):
        for table in _distinct_tables(files[label]):
            if recipe := known_files.recognise(table):
                by_recipe[recipe["name"]][label] = table
            else:
                _group_for(label, table, groups)[label] = table
    return by_recipe, groups


def _distinct_tables(tables: Sequence[Table]) -> list[Table]:
    """A file's tables, with a workbook's sheets that have the same columns made one."""
    alike: dict[object, list[Table]] = defaultdict(list)
    for table in tables:
        if any(map(any, table.columns)):
            alike[
                tuple(table.header) if table.format.startswith("workbook") else table.name
            ].append(table)
    whole = []
    for same in alike.values():
        each_column = zip(*(table.columns for table in same), strict=True)
        cells = [[cell for part in parts for cell in part] for parts in each_column]
        name = same[0].name if len(same) == 1 else ""
        whole.append(Table(same[0].format, same[0].header, cells, name=name))
    return whole


def _group_for(label: str, table: Table, groups: list[dict[str, Table]]) -> dict[str, Table]:
    """Files of one series share a source, though a few columns come and go."""
    for group in groups:
        first_label, first = next(iter(group.items()))
        shared = len(table.header_keys & first.header_keys) / max(
            len(table.header_keys | first.header_keys), 1
        )
        is_in_series = (
            _general(label) == _general(first_label) and shared >= _SHARE_OF_HEADERS_IN_COMMON
        )
        if (
            label not in group
            and (shared == 1 or is_in_series)
            and (table.name == first.name or table.format.startswith("workbook"))
        ):
            return group
    groups.append({})
    return groups[-1]


def _name_the_part(
    proposal: Proposal, group: dict[str, Table], files: Mapping[str, Sequence[Table]]
) -> None:
    label, table = next(iter(group.items()))
    is_workbook, is_alone = label.casefold().endswith(WORKBOOKS), len(files[label]) == 1
    if table.name and (label.casefold().endswith((*DATABASES, ".json")) or not is_alone):
        proposal.source = {"sheet" if is_workbook else "table": table.name} | proposal.source


def _exactly(label: str) -> str:
    return re.sub(r"[*?\[{}]", r"[\g<0>]", label)


def _general(label: str) -> str:
    return re.sub(r"\d+([-_]\d+)*", "[0-9]*", _exactly(label))


def _globs(labels: Sequence[str], others: set[str]) -> list[str]:
    """Numbers in a name become wildcards, so that next week's file fits too.

    A part of a label between NULs is the name of a column that the path gives.
    """
    globs = []
    for label in labels:
        exact, general = (
            re.sub(r"\0(\w+)\0", r"{\1}", form(label)) for form in (_exactly, _general)
        )
        globs.append(exact if any(fit(general, other) is not None for other in others) else general)
    return list(dict.fromkeys(globs))
