"""The SQL files. Each says on a `-- uses:` line which relations it needs."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path
from typing import NamedTuple

from lidwh.warehouse.derived.schemas import DERIVED
from lidwh.warehouse.glossary.views import public_views
from lidwh.warehouse.schemas import STORED, schema_macros
from lidwh.warehouse.store import digest

_FOLDER = Path(__file__).parents[2] / "sql"
_LAYERS = ("storage", "scoring", "staging", "metrics", "corpus")

_USES = re.compile(r"^-- uses: (.+)", re.MULTILINE)
_VIEW = re.compile(r"^(create or replace view [\w.]+) as", re.MULTILINE)
_DEFINITION = re.compile(r"^create or replace (view|macro) ([\w.]+).*?;$", re.MULTILINE | re.DOTALL)


class Sql(NamedTuple):
    """A statement, and the relations that it needs.

    In `uses` a view is `name` and a macro is `name()`, since one file may define both.
    """

    text: str
    uses: tuple[str, ...] = ()


@cache
def read_sql(name: str) -> Sql:
    """Read a file below lidwh/sql, by its path without the suffix."""
    text = (_FOLDER / f"{name}.sql").read_text(encoding="utf-8")
    return Sql(text, tuple(used for line in _USES.findall(text) for used in line.split(", ")))


def whole_view(name: str) -> Sql:
    """The query for every row of a view."""
    return Sql(f"from {name}", (name,))


def macro_call(name: str, arguments: Iterable[str]) -> Sql:
    """Each argument is given the parameter of its own name."""
    given = ", ".join(f"{argument} := ${argument}" for argument in arguments)
    return Sql(f"from {name}({given})", (f"{name}()",))


@cache
def relations() -> dict[str, Sql]:
    """The statement that creates each view and macro."""
    found = {f"{name}()": Sql(text) for name, text in schema_macros(STORED | DERIVED).items()}
    # Views of another version of lidwh would misread the derived files.
    version = digest([each.text for each in found.values()])
    found["derived_version()"] = Sql(f"create or replace macro derived_version() as '{version}';")
    for path in (path for layer in _LAYERS for path in sorted((_FOLDER / layer).glob("*.sql"))):
        text, uses = read_sql(f"{path.parent.name}/{path.stem}")
        for definition in _DEFINITION.finditer(text):
            name = definition[2] + ("()" if definition[1] == "macro" else "")
            found[name], uses = Sql(definition[0], uses), (name,)  # A view follows its macro.
    return found


def in_order(names: Iterable[str], instead: Mapping[str, Sequence[str]] | None = None) -> list[str]:
    """These relations, each after those that it uses, or that it is said to use `instead`."""
    graph: dict[str, Sequence[str]] = {}
    waiting, given = list(names), instead or {}
    while waiting:
        if (name := waiting.pop()) not in graph:
            graph[name] = given[name] if name in given else relations()[name].uses
            waiting += graph[name]
    return list(TopologicalSorter(graph).static_order())


def unbound(statement: str) -> str:
    """Keep DuckDB from planning each view as it is created, rather than when it is used."""
    return _VIEW.sub(r"\1 with (defer_binding) as", statement)


def with_comments(name: str) -> str:
    """The statements that create a relation, and for a public view the comments on it.

    DuckDB plans a view to comment on a column, which for all of them takes seconds. So a public
    view only reads an internal one, which has its columns and no more until the comments are made.
    """
    statement = unbound(relations()[name].text)
    if not (view := public_views().get(name)):
        return statement
    rows = f"internal.{name}_rows"
    nulls = ", ".join(f'null::{column.type} as "{column.name}"' for column in view.columns)
    comments = {f"view {name}": view.summary}
    comments |= {f'column {name}."{column.name}"': column.meaning for column in view.columns}
    return "\n".join(
        [
            f"create or replace view {rows} as select {nulls};",
            f"create or replace view {name} as from {rows};",
            *(f"comment on {what} is {quoted(text)};" for what, text in comments.items()),
            statement.replace(f"view {name} ", f"view {rows} ", 1),
        ]
    )


def quoted(text: str) -> str:
    """A text as an SQL literal."""
    return "'" + text.replace("'", "''") + "'"


@cache
def schema_script() -> str:
    """Creates every view and macro."""
    statements = map(with_comments, in_order(relations()))
    return "\n\n".join(["create schema if not exists internal;", *statements, ""])
