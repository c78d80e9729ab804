"""Regenerates docs/commands.md from the commands' own help."""

import inspect
import re
import sys
import textwrap
from enum import StrEnum
from pathlib import Path

from typer.main import get_command

from lidwh.cli.app import JOBS, app
from lidwh.results.selection import SCORING

PAGE = Path(__file__).parent.parent / "docs" / "commands.md"
SELECTION = {option.name for option in SCORING}

INTRODUCTION = """\
# Commands

This page lists every command and option. `lidwh COMMAND --help` shows the same text, and the
[glossary](glossary.md) explains its terms.
"""

SHARED = """\
## Shared options

Commands that use a warehouse take `--warehouse DIR`. The default is `$LIDWH_WAREHOUSE`, or else
`./lidwh-data`.

### Output

Results go to stdout, and progress and notes go to stderr. After a mistake, a command prints one
message and exits with a non-zero status.

Commands that print a table take `--format table|csv|json|markdown|latex`. `csv` and `json` give
every column, unrounded. The JSON is an array of objects.

CSV is written to be safe in a spreadsheet. A text that begins with `=`, `+`, `-` or `@` would run
as a formula, so it gets a leading apostrophe. Exported CSV files also begin with a byte-order mark.
Use JSON or Parquet to keep every text exactly.

### The selection

These options choose what is scored, and how. [Metrics](metrics.md#the-selection) explains them."""


def describe(parameter) -> str:
    names = "/".join([parameter.opts[0], *parameter.secondary_opts])
    if parameter.param_type_name == "argument":
        names = names.upper()
    text = " ".join(parameter.help.split())
    text = re.sub(r"\[default: (.*)\]", r"Default: \1.", text)
    if isinstance(parameter.default, StrEnum):
        text += f" One of `{'`, `'.join(type(parameter.default))}`."
    if parameter.required:
        text += " Required."
    elif parameter.default not in (None, False, ()):
        text += f" Default: `{parameter.default}`."
    return f"| `{names}` | {text.replace('|', '&#124;')} |"


def table(parameters) -> list[str]:
    return (
        ["", "| Option | Meaning |", "|---|---|", *map(describe, parameters)] if parameters else []
    )


def contents() -> list[str]:
    lines = ["| Job | Commands |", "|---|---|"]
    for heading, names in JOBS.items():
        links = (f"[`{name}`](#{name.replace(' ', '-')})" for name in names)
        lines.append(f"| {heading} | {', '.join(links)} |")
    return lines


def section(name: str, command) -> list[str]:
    text, _, example = inspect.cleandoc(command.help).partition("\b\nExample:\n")
    lines = [f"### {name}", "", text.strip()]
    if example:
        lines += ["", "```sh", textwrap.dedent(example), "```"]
    own = [each for each in command.params if each.opts[0] not in ("--warehouse", "--format")]
    if {each.name for each in own} >= SELECTION:
        own = [each for each in own if each.name not in SELECTION]
        lines += ["", "It takes the [selection](#the-selection) options."]
    return [*lines, *table(own)]


def reference() -> str:
    commands = get_command(app).commands
    commands |= {f"corpus {name}": each for name, each in commands["corpus"].commands.items()}
    selection = [each for each in commands["leaderboard"].params if each.name in SELECTION]
    lines = [INTRODUCTION, *contents(), "", SHARED, *table(selection)]
    for heading, names in JOBS.items():
        lines += ["", f"## {heading}"]
        for name in names:
            lines += ["", *section(name, commands[name])]
    return "\n".join([*lines, ""])


if __name__ == "__main__":
    if "--check" in sys.argv:
        sys.exit(PAGE.read_text(encoding="utf-8") != reference())
    PAGE.write_text(reference(), encoding="utf-8")
