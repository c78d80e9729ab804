"""The SQL files, and which relation in them uses which."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

SQL_FOLDER = Path(__file__).parent.parent / "sql"
LAYERS = ("storage", "staging", "metrics")


def read_sql(name: str) -> str:
    return (SQL_FOLDER / name).read_text(encoding="utf-8")


def layer_sql(*layers: str) -> str:
    """The files of some layers. Their numbers put each after those that it uses."""
    paths = [path for layer in layers for path in sorted((SQL_FOLDER / layer).glob("*.sql"))]
    return "\n".join(path.read_text(encoding="utf-8") for path in paths)


class Relation(NamedTuple):
    """A view or macro. A view and a table macro may share a name, so a macro's ends in "("."""

    statement: str
    uses: frozenset[str]


@cache
def relations() -> dict[str, Relation]:
    script = re.sub(r"--.*", "", layer_sql(*LAYERS))
    found = re.finditer(r"create or replace (?:view|macro) (\w+\(?)(.*?);\s*$", script, re.S | re.M)
    return {match[1]: Relation(match[0], mentions(match[2])) for match in found}


def mentions(sql: str) -> frozenset[str]:
    """Every name that may be a relation: one too many costs only time."""
    views = re.findall(r"\b(?:from|join)\s+(\w+)\b(?!\()", sql) + re.findall(r"'(\w+_counts)'", sql)
    return frozenset([*views, *re.findall(r"\w+\(", sql)])
