"""Regenerates docs/commands.md from the commands' own help."""

import sys
from enum import StrEnum
from pathlib import Path

from typer.main import get_command

from lidwh.cli.app import app
from lidwh.results.selection import SCORING

PAGE = Path(__file__).parent.parent / "docs" / "commands.md"

INTRODUCTION = """\
# Commands

Results go to stdout; progress and notes go to stderr. A mistake gets one message and a non-zero
exit status. Commands that use a warehouse take `--warehouse DIR`.

Commands that print a table take `--format table|csv|json|markdown|latex`. `csv` and `json` (an
array of objects) have every column, unrounded. In CSV, a text that a spreadsheet would run as a
formula (it begins with `=`, `+`, `-` or `@`) gets a leading apostrophe, and exported CSV files
begin with a byte-order mark. JSON and Parquet keep every text exactly.
"""

SELECTION = """\
## The selection

Every question takes these options. [Metrics](metrics.md#the-selection) says how they combine."""


def describe(parameter) -> str:
    names = "/".join([parameter.opts[0], *parameter.secondary_opts])
    if parameter.param_type_name == "argument":
        names = names.upper()
    text = " ".join(parameter.help.split())
    if isinstance(parameter.default, StrEnum):
        text += f" One of {', '.join(type(parameter.default))}."
    if parameter.required:
        text += " Required."
    elif parameter.default not in (None, False, ()):
        text += f" Default: `{parameter.default}`."
    return f"| `{names}` | {text.replace('|', '&#124;')} |"


def table(parameters) -> list[str]:
    return (
        ["", "| Option | Meaning |", "|---|---|", *map(describe, parameters)] if parameters else []
    )


def reference() -> str:
    commands, shared = get_command(app).commands, {option.name for option in SCORING}
    selection = [each for each in commands["leaderboard"].params if each.name in shared]
    sections = [INTRODUCTION, "\n".join([SELECTION, *table(selection), ""])]
    below = {f"corpus {name}": each for name, each in commands.pop("corpus").commands.items()}
    for name, command in (commands | below).items():
        own = [each for each in command.params if each.opts[0] not in ("--warehouse", "--format")]
        summary = command.help
        if shared <= {each.name for each in own}:
            own = [each for each in own if each.name not in shared]
            summary += " It takes the [selection](#the-selection)."
        sections.append("\n".join([f"## {name}", "", summary, *table(own), ""]))
    return "\n".join(sections)


if __name__ == "__main__":
    if "--check" in sys.argv:
        sys.exit(PAGE.read_text(encoding="utf-8") != reference())
    PAGE.write_text(reference(), encoding="utf-8")
