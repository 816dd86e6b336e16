"""Proposed settings, and the commented sitegen.toml that holds them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import tomlkit
from tomlkit.items import Item, Table

from sitegen.basics.names import tidy
from sitegen.settings.config import QUESTION

_PREAMBLE = """\
# Settings for sitegen. Run `sitegen check` to see how your files are read.
title = "Forecast accuracy"

# The site's address, for the feed and the 404 page:
# url = "https://name.github.io/repo/"

# The measure that names the leader: brier, rps, log_loss, rmse, accuracy and so on.
# rank_by = "brier"
"""
_GROUPS = """\
# To see where each model is strong and weak by these columns, and so to publish them:
# groups = {}
"""
_BETS = """\
# Some columns look like bets. They stay private, unless you remove the # from the next line.
# [betting]
"""
SOURCE, COLUMNS, MODELS, CODES = "source", "columns", "models", "codes"


class Option(NamedTuple):
    key: str
    value: object
    meaning: str


def no_change(meaning: str) -> Option:
    """The answer that leaves the settings as they are."""
    return Option("", None, meaning)


@dataclass
class Question:
    """What the files cannot tell. Each option is one line of settings, in the table `place`."""

    text: str
    place: str
    options: list[Option]
    answer: Option | None = None


@dataclass
class Proposal:
    """One `[[sources]]` table."""

    about: str
    files: list[str] = field(default_factory=list)
    source: dict[str, Any] = field(default_factory=dict)
    columns: dict[str, str | list[str]] = field(default_factory=dict)
    models: dict[str, dict[str, str]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)  # said aloud, as well as in a comment
    left_out: list[str] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    of_outlooks: dict[str, dict[str, str]] = field(default_factory=dict)  # [sources.questions]

    @property
    def headers(self) -> list[str]:
        """The headers that it maps."""
        of_models = (header for table in self.models.values() for header in table.values())
        return [
            h
            for one in (*self.columns.values(), *of_models)
            for h in ([one] if isinstance(one, str) else one)
        ]


@dataclass
class Draft:
    """A whole sitegen.toml."""

    sources: list[Proposal] = field(default_factory=list)
    ignore: list[str] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)  # files that are no table sitegen reads
    groups: list[str] = field(default_factory=list)  # only suggested
    expects_unmatched: bool = False
    teams: dict[str, list[str]] = field(default_factory=dict)
    competitions: dict[str, dict[str, Any]] = field(default_factory=dict)
    models: dict[str, dict[str, Any]] = field(default_factory=dict)

    @property
    def questions(self) -> list[Question]:
        return [question for source in self.sources for question in source.questions]

    def text(self, preamble: bool = True) -> str:
        named = {"teams": self.teams, "competitions": self.competitions, "models": self.models}
        blocks = [
            _PREAMBLE * preamble,
            _GROUPS.format(tomlkit.item(self.groups).as_string()) if self.groups else "",
            tomlkit.dumps({"ignore": self.ignore} if self.ignore else {}),
            'unmatched = "expected"' * self.expects_unmatched,
            _BETS * any("bet" in source.columns for source in self.sources),
            *(tomlkit.dumps({name: table}) for name, table in named.items() if table),
            *map(_source_text, self.sources),
        ]
        return "\n\n".join(block.strip() for block in blocks if block.strip()) + "\n"


def _source_text(proposal: Proposal) -> str:
    left_out = f"Not used, and never published: {', '.join(proposal.left_out[:40])}."
    remarks = [
        f"{proposal.about}. Check each line.",
        *proposal.notes,
        *[left_out] * bool(proposal.left_out),
    ]
    files = proposal.files if len(proposal.files) > 1 else proposal.files[0]
    asked = {question.place for question in proposal.questions}
    keys: dict[str, Any] = {"files": files} | proposal.source
    codes = keys.pop(CODES, {}) if CODES in asked else {}
    source = _table(keys, proposal.questions, SOURCE)
    tables: dict[str, dict[str, Any]] = {
        COLUMNS: proposal.columns,
        CODES: codes,
        MODELS: proposal.models,
        "questions": proposal.of_outlooks,
    }
    for place, values in tables.items():
        if values or place in asked:
            source[place] = _table(values, proposal.questions, place)
    if proposal.columns:
        source[COLUMNS].comment("sitegen's name = the file's header")
    sources = tomlkit.aot()
    sources.append(source)
    return "".join(f"# {tidy(remark)}\n" for remark in remarks) + tomlkit.dumps(
        {"sources": sources}
    )


def _table(values: dict[str, Any], questions: Sequence[Question], place: str) -> Table:
    table = tomlkit.table(is_super_table=False)
    for key, value in values.items():
        table[key] = _inline(value)
    _ask(table, [question for question in questions if question.place == place])
    return table


def _ask(table: Table, questions: Sequence[Question]) -> None:
    for question in questions:
        if answer := question.answer:
            table.update({answer.key: _inline(answer.value)} if answer.key else {})
            continue
        table.add(tomlkit.nl())
        table.add(tomlkit.comment(QUESTION.removeprefix("# ") + tidy(question.text)))
        for key, value, meaning in question.options:
            line = key and f"{tomlkit.key(key).as_string()} = {_inline(value).as_string()}"
            table.add(tomlkit.comment(f"{line or '(or delete this question)'}  # {tidy(meaning)}"))
        table.add(tomlkit.nl())


def _inline(value: Any) -> Item:
    if not isinstance(value, dict):
        item: Item = tomlkit.item(value)
        return item
    table = tomlkit.inline_table()
    table.update({key: _inline(inner) for key, inner in value.items()})
    return table
