"""A proposed `[[sources]]` table, and the commented sitegen.toml that holds such tables."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from sitegen.names import tidy

_PREAMBLE = """\
# Settings for sitegen. Run `sitegen check` to see how your files are read.
title = "Forecast accuracy"

# The site's address, for the feed and the 404 page:
# url = "https://name.github.io/repo/"

# What a drawn match is worth as a pick: half (the default), correct, wrong or exclude.
# draws = "half"

# Where files spell a team differently, `sitegen check` prints the lines to put here:
# [teams]
# "Shown name" = ["Other spelling"]
"""


@dataclass(frozen=True)
class Choice:
    """Lines of which the user should uncomment one, each with what it would mean."""

    question: str
    options: list[tuple[str, object, str]]


@dataclass
class Proposal:
    about: str
    source: dict[str, Any] = field(default_factory=dict)  # with `columns` and `models`
    notes: list[str] = field(default_factory=list)
    # By the table that they belong in: (), ("columns",) or ("models", name).
    choices: dict[tuple[str, ...], list[Choice]] = field(default_factory=dict)
    model_note: str = ""
    models: dict[str, dict[str, Any]] = field(default_factory=dict)
    assumptions: list[str] = field(default_factory=list)  # said aloud, as well as in a comment


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _value(name)


def _value(value: object) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{_key(k)} = {_value(v)}" for k, v in value.items()) + " }"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")


def _comment(text: str) -> str:
    return f"# {tidy(text)}"


def _table(header: str, values: dict[str, Any], choices: Sequence[Choice] = ()) -> Iterator[str]:
    yield header
    yield from (f"{_key(name)} = {_value(value)}" for name, value in values.items())
    for choice in choices:
        yield _comment(f"CHOOSE: {choice.question}")
        yield from (
            f"# {name} = {_value(value)}  {_comment(meaning)}"
            for name, value, meaning in choice.options
        )


def settings_text(
    sources: Sequence[tuple[list[str], Proposal]] = (),
    season_starts: dict[str, str] | None = None,
    preamble: bool = True,
) -> str:
    blocks = [_PREAMBLE.splitlines()] if preamble else []
    models = {name: (table, p.model_note) for _, p in sources for name, table in p.models.items()}
    blocks += [
        [_comment(note), *_table(f"[models.{_key(name)}]", table)]
        for name, (table, note) in models.items()
    ]
    blocks += [
        [*_table(f"[competitions.{_key(name)}]", {"season_starts": start})]
        for name, start in (season_starts or {}).items()
    ]
    for files, proposal in sources:
        source, choices = proposal.source, proposal.choices
        if not (any(source.values()) or choices):
            blocks.append(
                [
                    _comment(f"{', '.join(files)}: standard columns, so no settings are needed."),
                    *map(_comment, proposal.notes),
                ]
            )
            continue
        own = {"files": files if len(files) > 1 else files[0]} | {
            k: v for k, v in source.items() if k not in ("columns", "models")
        }
        blocks.append(
            [
                *map(_comment, (f"{proposal.about}.", *proposal.assumptions, *proposal.notes)),
                *_table("[[sources]]", own, choices.get((), [])),
            ]
        )
        if source.get("columns") or ("columns",) in choices:
            header = "[sources.columns]  # sitegen's name = the file's header"
            blocks.append(
                [*_table(header, source.get("columns", {}), choices.get(("columns",), []))]
            )
        for name, table in source.get("models", {}).items():
            blocks.append(
                [
                    *_table(
                        f"[sources.models.{_key(name)}]", table, choices.get(("models", name), [])
                    )
                ]
            )
    return "\n\n".join(map("\n".join, blocks)) + "\n"
