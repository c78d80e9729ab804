"""Keeps a DuckDB that lidwh is done with, so that the next question finds its macros there."""

import os
from contextlib import suppress
from pathlib import Path

from lidwh.warehouse.database.engine import open_duckdb
from lidwh.warehouse.database.sql_files import relations, unbound, with_comments

UNGUARDED = "create or replace macro is_whole(name) as true;"

_MOST_IDLE = 2


class Session:
    """A connection, and what has been made in it. Only views and macros outlast `release`."""

    def __init__(self, spill: Path, memory_mb: int | None) -> None:
        self.connection = open_duckdb(spill, memory_mb)
        self._spill, self._memory_mb = spill, memory_mb
        # lidwh checks each derived file before it lists it.
        self.connection.execute(f"create schema internal; {UNGUARDED}")
        self._defined = {"is_whole()"}
        self._tables: set[str] = set()
        self._variables: dict[str, object] = {}

    def has_table(self, name: str) -> bool:
        """Whether `name_table` has been told of it."""
        return name in self._tables

    def define(self, name: str, *, commented: bool) -> None:
        """Create one of lidwh's views or macros, unless it is there."""
        if name not in self._defined:
            text = with_comments(name) if commented else unbound(relations()[name].text)
            self.connection.execute(text)
            self._defined.add(name)

    def name_table(self, name: str) -> None:
        """Say that a table is about to be made. It takes the place of any view of its name."""
        if name in self._defined:
            self.connection.execute(f"drop view {name}")
            self._defined.remove(name)
        self._tables.add(name)

    def set_variable(self, name: str, value: object) -> None:
        """Set one of DuckDB's variables."""
        if self._variables.get(name) != value:
            self.connection.execute(f'set variable "{name}" = ?', [value])
            self._variables[name] = value

    def release(self) -> None:
        """Forget every table and variable, and wait for the next user."""
        if self._spill.exists():  # Only closing it deletes the folder.
            self.connection.close()
            return
        drops = [f"drop table if exists {name};" for name in self._tables]
        resets = [f'reset variable "{name}";' for name in self._variables]
        self.connection.execute("".join(drops + resets))
        self._tables, self._variables = set(), {}
        _idle.append(self)
        del _idle[:-_MOST_IDLE]


_idle: list[Session] = []
_of_the_parent: list[Session] = []


def session_for(spill: Path, memory_mb: int) -> Session:
    """The session that was released last, or else a new one."""
    with suppress(IndexError):
        if (session := _idle.pop())._memory_mb == memory_mb:
            session.connection.execute("set temp_directory = ?", [str(spill)])
            session._spill = spill
            return session
    return Session(spill, memory_mb)


def _after_fork() -> None:
    """Their threads did not come along, so they can be neither used nor closed."""
    _of_the_parent.extend(_idle)
    _idle.clear()


os.register_at_fork(after_in_child=_after_fork)
