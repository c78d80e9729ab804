"""The SQL files. Each says on a `-- uses:` line which relations it needs."""

import re
from collections.abc import Callable, Iterable
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path
from typing import NamedTuple

from lidwh.warehouse.schemas import schema_macros

_FOLDER = Path(__file__).parents[2] / "sql"
_LAYERS = ("storage", "staging", "metrics", "corpus")

_USES = re.compile(r"^-- uses: (.+)", re.MULTILINE)
_VIEW = re.compile(r"^(create or replace view \w+) as", re.MULTILINE)
_DEFINITION = re.compile(r"^create or replace (view|macro) (\w+).*?;$", re.MULTILINE | re.DOTALL)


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
    found = {f"{name}()": Sql(text) for name, text in schema_macros().items()}
    for path in (path for layer in _LAYERS for path in sorted((_FOLDER / layer).glob("*.sql"))):
        text, uses = read_sql(f"{path.parent.name}/{path.stem}")
        for definition in _DEFINITION.finditer(text):
            name = definition[2] + ("()" if definition[1] == "macro" else "")
            found[name], uses = Sql(definition[0], uses), (name,)  # A view follows its macro.
    return found


def in_order(names: Iterable[str], given: Iterable[str] = ()) -> list[str]:
    """These relations, each after those that it uses. The `given` ones need no others."""
    graph: dict[str, tuple[str, ...]] = {}
    waiting, leaves = list(names), set(given)
    while waiting:
        if (name := waiting.pop()) not in graph:
            graph[name] = () if name in leaves else relations()[name].uses
            waiting += graph[name]
    return list(TopologicalSorter(graph).static_order())


def unbound(statement: str) -> str:
    """Keep DuckDB from planning each view as it is created, rather than when it is used."""
    return _VIEW.sub(r"\1 with (defer_binding) as", statement)


def schema_script(after: Callable[[str], str] = lambda _: "") -> str:
    """Creates every view and macro. `after` gives any statement to follow the one of each name."""
    names = in_order(relations())
    return "".join(f"{relations()[name].text.strip()}\n{after(name)}\n" for name in names)
