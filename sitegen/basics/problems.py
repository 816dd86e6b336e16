"""Faults in a user's files: collected, so that one run reports them all."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from itertools import islice

SHOWN_OF_EACH_KIND = 5


class UserError(Exception):
    """Something that the user can put right. Each argument is one message."""

    def __str__(self) -> str:
        return "\n".join(self.args)


@dataclass
class _Kind:
    shown: list[str] = field(default_factory=list)
    count: int = 0


class Messages:
    """Messages by kind, of which only the first few are ever worded."""

    def __init__(self) -> None:
        self.kinds: dict[str, _Kind] = {}

    def __bool__(self) -> bool:
        return bool(self.kinds)

    def add(self, kind: str, message: str) -> None:
        if kind not in self.kinds or message not in self.kinds[kind].shown:
            self.add_each(kind, [message], str)

    def add_each[T](self, kind: str, items: Collection[T], describe: Callable[[T], str]) -> None:
        if len(items):
            entry = self.kinds.setdefault(kind, _Kind())
            entry.shown += map(describe, islice(items, SHOWN_OF_EACH_KIND - len(entry.shown)))
            entry.count += len(items)

    def drain(self) -> list[str]:
        lines = []
        for kind, entry in self.kinds.items():
            lines += entry.shown
            if more := entry.count - len(entry.shown):
                lines.append(f"and {more:,} more of this kind ({kind}).")
        self.kinds.clear()
        return lines


class Problems:
    def __init__(self, strict: bool = False) -> None:
        self.errors, self.warnings = Messages(), Messages()
        self._strict = strict

    def take(self, other: Problems) -> None:
        """Adds those that were found apart, perhaps by another process."""
        for own, found in (self.errors, other.errors), (self.warnings, other.warnings):
            for kind, entry in found.kinds.items():
                for message in entry.shown:
                    own.add(kind, message)
                own.kinds[kind].count += entry.count - len(entry.shown)

    def stop_on_errors(self) -> None:
        if self.errors:
            raise UserError(*self.errors.drain())

    def finish(self) -> None:
        """Stops on any error or, if strict, any warning. Call it once all input has been read."""
        if self._strict and self.warnings:
            raise UserError(*self.errors.drain(), *self.warnings.drain())
        self.stop_on_errors()
