"""The help lists every command under a job, and says how to use each one."""

import inspect
import os
import re
import shlex

import pytest
from typer.main import get_command

from lidwh.cli.app import JOBS, app
from tests.helpers import cli

NAMES = [name for job in JOBS.values() for name in job]


def command_called(name):
    command = get_command(app)
    for word in name.split():
        command = command.commands[word]
    return command


def summary(name):
    return inspect.cleandoc(command_called(name).help).split("\n\n")[0]


def help_at_80_columns(*words):
    text = cli(*words, "--help", env=os.environ | {"COLUMNS": "80"}).stdout
    assert max(map(len, text.splitlines())) <= 80
    assert not re.search(r"\w\.\.\.$|[\b\x1b]", text, re.MULTILINE)
    return " ".join(text.split())


def test_help_lists_each_command_under_its_job_with_its_whole_summary():
    text = help_at_80_columns()
    for heading, names in JOBS.items():
        assert f"{heading}: " + " ".join(f"{name} {summary(name)}" for name in names) in text
    assert {name.split()[0] for name in NAMES} == set(get_command(app).commands)


def test_the_help_of_corpus_lists_only_its_own_commands():
    text = help_at_80_columns("corpus")
    for name in command_called("corpus").commands:
        assert f"{name} {summary(f'corpus {name}')}" in text
    assert "leaderboard" not in text


def test_printing_the_help_does_not_import_rich():
    imports = cli("--help", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr.split()
    assert "typer" in imports and "rich" not in imports


@pytest.mark.parametrize("name", NAMES)
def test_a_command_has_a_short_summary_and_an_example_that_parses(name):
    command = command_called(name)
    assert len(summary(name)) < 60
    assert all(parameter.help for parameter in command.params)
    _, example = inspect.cleandoc(command.help).split("\n\n\b\nExample:\n  ")
    assert example.startswith(f"lidwh {name}")
    arguments = example.removeprefix(f"lidwh {name}").replace("\\\n", " ")
    command.make_context(name, shlex.split(arguments))
