"""Recipe files, good and bad."""

import json
import re
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from lidwh import LidwhError
from lidwh.cli.app import app
from lidwh.curation.recipe import Recipe, read_recipe
from tests.helpers import ROOT, SENTENCES, write_csv

RECIPE = 'sources = ["données"]\n[audit]\nfolds = 4\n[sample]\nmax_per_language = 5\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_recipe_as_windows_saves_it(encoding):
    Path("r.toml").write_text(RECIPE, encoding=encoding, newline="\r\n")
    recipe = read_recipe(Path("r.toml"), {"sample": {"min_per_language": 2}})
    assert recipe.sources[0].dataset == "données"
    assert (recipe.sample.min_per_language, recipe.sample.max_per_language) == (2, 5)
    assert (recipe.audit.enabled, recipe.audit.folds, recipe.semhash.enabled) == (True, 4, False)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"[claen]", "`claen`.*'clean'"),
        (b"[clean]\nmin_leters = 2", "at clean.*`min_leters`.*'min_letters'"),
        (b'sources = [{dataset = "a", colum = 1}]', r"at sources\[0\].*'text_column'"),
        (b'[clean]\nmin_letters = "2"', "at clean.min_letters: Expected `int`, got `str`"),
        (b"clean = false", "at clean: Expected `table`"),
        (b"seed = 2020-01-01", "at seed"),
        (b"[semhash]\nthreshold = 90", "at semhash.threshold.*<= 1"),
        (b"[semhash]\nthreshold = nan", "at semhash.threshold"),
        (b'[split]\neditions = ["first-0"]', r"at split.editions\[0\]"),
        (b"[sample\n", "not valid TOML.*line 1"),
        (b'sources = ["donn\xe9es"]', "Save it as UTF-8"),
        (b"", "no source"),
        (b'sources = ["a"]\n[sample]\nmin_per_language = 3\nmax_per_language = 2', "is below"),
        (b'sources = ["a"]\n[semhash]\nencoder = "bert"', "must be ngrams"),
    ],
)
def test_a_bad_recipe_is_refused_before_anything_is_written(warehouse, content, message):
    Path("r.toml").write_bytes(content)
    with pytest.raises(LidwhError, match=message):
        warehouse.build("b", recipe="r.toml")
    assert not warehouse.path.exists()


def test_files_are_found_beside_the_recipe_and_options_take_precedence():
    write_csv("project/a.csv", SENTENCES, ("one", "two"))
    source = '{dataset = "mine=a.csv", text_column = "one", label_column = 2}'
    Path("project/r.toml").write_text(f"sources = [{source}]\n[sample]\nmax_per_language = 2")
    command = "build b --recipe project/r.toml --max-per-language 1 --no-clean --format json"
    funnel = json.loads(CliRunner().invoke(app, command).stdout)
    steps = [(step["step"], step["rows_out"]) for step in funnel]
    assert steps == [("merge", 8), ("deduplicate", 8), ("sample", 5)]


def test_a_missing_extra_is_answered_with_its_install_command(warehouse, sentences, monkeypatch):
    monkeypatch.setitem(sys.modules, "cleanlab", None)
    with pytest.raises(LidwhError, match=r'pip install "\.\[audit\]" in a clone of lidwh'):
        warehouse.build("b", sentences, audit={})


def test_the_manuals_recipe_has_every_key_with_its_default():
    page = (ROOT / "docs/building.md").read_text(encoding="utf-8")
    text = re.findall(r"```toml\n(.*?)```", page, re.DOTALL)[-1]
    Path("r.toml").write_text(text, encoding="utf-8")
    off = {"enabled": False}
    recipe = read_recipe(Path("r.toml"), {"sources": ["a"], "semhash": off, "audit": off})
    assert recipe == Recipe(sources=("a",))
    for name in Recipe.__struct_fields__:
        for key in getattr(getattr(recipe, name), "__struct_fields__", [name]):
            assert f"{key} = " in text
