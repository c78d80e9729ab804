"""When two requests are the same run, and which run a name means."""

import ast
import dataclasses
import hashlib
import inspect
from pathlib import Path

import openpyxl
import pytest

from lidwh import LidwhError, Warehouse
from lidwh.ingest.readers.options import DatasetOptions, PredictionOptions
from lidwh.predictors import registry
from lidwh.predictors.info import ModelInfo
from lidwh.predictors.model import Model
from tests.helpers import (
    ROOT,
    SENTENCES,
    cli,
    cli_rows,
    column,
    store_answers,
    write_csv,
    write_module,
)

KNOWS_ALL = f"""
class M:
    REVISION
    def predict(self, texts):
        return [[({dict(SENTENCES)}[text.rstrip(" 0123456789")], len(text) / 100)] for text in texts]
"""
SAYS_FRENCH = """
class M:
    REVISION
    def predict(self, texts):
        return [[("fr", len(text) / 100)] for text in texts]
"""


@pytest.fixture
def many():
    return write_csv("d.csv", [(f"{t} {n}", label) for n in range(20) for t, label in SENTENCES])


@pytest.mark.parametrize("revision", ["", "revision = '1'"])
def test_the_gate_and_thresholds_see_an_edited_class(warehouse, many, revision):
    write_module("my", KNOWS_ALL.replace("REVISION", revision))
    cli("ingest", "-m", "cld2", "-m", "my:M", "-d", many)
    write_module("my", SAYS_FRENCH.replace("REVISION", revision))
    assert "worse than" in cli("compare", "cld2", "my:M", "--fail-on-regression", status=3).stdout
    write_module("my", KNOWS_ALL.replace("REVISION", revision))
    rows = cli_rows("thresholds", "-m", "my:M")
    assert {row["raw_label"]: row["precision_before"] for row in rows} == dict.fromkeys(
        ["en", "de", "fr", "cmn", "es"], 1
    )
    assert column(warehouse, "select accuracy from leaderboard where model = 'my:M'") == [1]
    write_module("my", SAYS_FRENCH.replace("REVISION", revision))
    cli("compare", "my:M~1", "my:M", "--fail-on-regression", status=3)
    write_module("my", "class M(")
    assert "SyntaxError" in cli("compare", "cld2", "my:M", status=1).stderr


def test_the_gate_sees_an_edited_table_and_the_ensemble_that_holds_it(warehouse, many):
    def write(answer):
        rows = [(f"{t} {n}", x, answer(x)) for n in range(20) for t, x in SENTENCES]
        write_csv("mine.csv", rows, ["text", "gold", "said"])

    warehouse.ingest("cld2", many)
    write(lambda label: label)
    warehouse.import_results("mine.csv", prediction_column="said")
    warehouse.ensemble(["mine", "cld2"], name="both")
    assert not warehouse.compare("cld2", "both").is_regression
    write(lambda label: "fr")
    assert warehouse.compare("cld2", "both").is_regression
    assert warehouse.compare("cld2", "mine.csv").is_regression


def test_the_gate_sees_new_gold_labels_in_an_imported_table(warehouse):
    for gold in ("en", "de"):
        rows = [(text, gold, "de") for text, _ in SENTENCES]
        write_csv("mine.csv", rows, ["text", "gold", "pred"])
        if gold == "en":
            warehouse.import_results("mine.csv")
        assert warehouse.compare("cld2", "mine").macro_f1_b == (gold == "de")


def test_a_class_with_no_revision_always_runs_and_is_known_by_its_answers(warehouse, sentences):
    source = "import os\nclass M:\n    def predict(self, texts): return [open('w').read()] * len(texts)\n"
    outcomes = []
    for label, comment in [("en", ""), ("de", ""), ("en", "# A comment changes no answer.")]:
        Path("w").write_text(label)
        write_module("unversioned", source + comment)
        outcomes += warehouse.ingest("unversioned:M", sentences, workers=1)
        assert column(warehouse, "select distinct raw_label from predictions") == [label]
    assert [outcome.inferred for outcome in outcomes] == [8, 8, 8]
    assert outcomes[0].run_id == outcomes[2].run_id != outcomes[1].run_id


def test_a_class_with_a_revision_is_known_by_its_code_and_its_files(warehouse, sentences):
    write_module(
        "versioned",
        "class A:\n"
        "    revision = '1'\n"
        "    def __init__(self, path='', spare='spare.txt'): self.path = path\n"
        "    def predict(self, texts):\n"
        "        from parts.inner import SUFFIX\n"
        "        return [open(self.path + '/sub/w').read() + SUFFIX] * len(texts)\n"
        "class B(A):\n"
        "    def predict(self, texts): return ['it'] * len(texts)\n",
    )
    for folder in ("parts", "weights/sub"):
        Path(folder).mkdir(parents=True)
    write_module("parts/inner", "from .deeper import SUFFIX")

    def said(name="A"):
        [outcome] = warehouse.ingest(f"m=versioned:{name}+path=weights", sentences, workers=1)
        return outcome.inferred, *column(warehouse, "select distinct raw_label from predictions")

    write_module("parts/deeper", "SUFFIX = 'n'")
    Path("weights/sub/w").write_text("e")
    assert [said(), said()] == [(8, "en"), (0, "en")]
    write_module("parts/deeper", "SUFFIX = 's'")
    assert said() == (8, "es")
    Path("weights/sub/w").write_text("i")
    assert said() == (8, "is")
    Path("spare.txt").write_text("named by a default")
    assert said() == (8, "is")
    assert said("B") == (8, "it")


def test_each_sheet_and_column_of_an_import_gives_its_own_results(warehouse):
    book = openpyxl.Workbook()
    for name, said in {"v1": "en", "v2": "de"}.items():
        sheet = book.create_sheet(name)
        for row in [("gold", "pred", "other"), ("en", said, "fr"), ("de", "de", "fr")]:
            sheet.append(row)
    book.save("r.xlsx")
    found = []
    for options in [
        {"sheet": "v1"},
        {"sheet": "v2"},
        {"sheet": "v2", "prediction_column": "other"},
    ]:
        warehouse.import_results("r.xlsx", **options)
        found += warehouse.leaderboard()["accuracy"].to_pylist()
    assert found == [1, 0.5, 0]
    warehouse.import_results("r.xlsx", sheet="v1")
    assert len(warehouse.runs()) == 3


def test_every_option_is_classed_as_part_of_a_runs_identity_or_not():
    """A new one must be put where it belongs, and if it is in the first two, be made to count."""
    in_the_record = {"model", "preprocess", "top_k", "name", "options", "preprocessing", "weights"}
    in_the_record |= {
        "info",
        "packages",
        "code_revision",
        "is_pinned",
        "inputs",
        "only",
        "by_lines",
    }
    # lidwh's own: a change to one of these needs a new code_revision.
    in_the_code = {"predictor", "has_runner_up"}
    # They decide the rows or the answers, and those are hashed on every call.
    in_the_content = {"dataset", "limit", "seed", "source", "models", "cascade", "text_column"}
    in_the_content |= {"label_column", "prediction_column", "score_column", "encoding", "sheet"}
    in_the_content |= {"quotes", "text_names", "labels", "corpus", "agree"}
    in_the_content |= {"base", "shards", "id_column", "url_column"}
    changes_no_answer = {"workers", "scheduler", "progress", "rerun", "drawn_from", "parallelism"}
    changes_no_answer |= {"target", "spec", "is_local", "file_state", "library_predictor", "extra"}
    changes_no_answer |= {"release"}
    changes_no_answer |= {"oldest_python", "licence", "megabytes", "score", "has_confidence"}
    changes_no_answer |= {"trained_on", "unnamed_options", "label_source", "group_column"}
    changes_no_answer |= {
        "label_list",
        "policy",
        "overwrite",
        "gives_fractions",
        "can_share_weights",
        "is_light",
    }

    methods = (Warehouse.ingest, Warehouse.import_results, Warehouse.ensemble)
    found = {name for method in methods for name in inspect.signature(method).parameters}
    kinds = (DatasetOptions, PredictionOptions, Model, ModelInfo)
    found |= {field.name for kind in kinds for field in dataclasses.fields(kind)}
    classed = in_the_record | in_the_code | in_the_content | changes_no_answer
    assert found - {"self", "read_options"} == classed


def code_hash(source):
    """Of what the code does: not of its comments, docstrings or layout, nor of Python's version."""

    def outline(node):
        if isinstance(node, list):
            is_prose = (isinstance(x, ast.Expr) and isinstance(x.value, ast.Constant) for x in node)
            return [outline(x) for x, skipped in zip(node, is_prose, strict=True) if not skipped]
        if not isinstance(node, ast.AST):
            return node
        parts = ((name, outline(value)) for name, value in ast.iter_fields(node))
        return type(node).__name__, [part for part in parts if part[1] not in (None, [])]

    return hashlib.sha256(ascii(outline(ast.parse(source))).encode()).hexdigest()[:8]


def test_only_a_change_to_code_changes_its_hash():
    code = "def f(x):\n    if x:\n        x += 1\n    return x\n"
    assert code_hash(code) == code_hash(code.replace("(x):", '( x ):  # Why.\n    """What."""'))
    assert code_hash(code) != code_hash(code.replace("1", "0"))
    assert code_hash(code) != code_hash(code.replace("    return", "        return"))


def test_a_change_to_inference_code_is_classed_as_a_new_revision_or_not():
    """If the change can alter an answer, raise code_revision for the models that use the file."""
    describes_models = {"__init__", "choose", "info", "listing", "own_files", "registry", "spec"}
    describes_models |= {"closed_sets"}  # The labels that it chooses are in a run's record.
    package = ROOT / "lidwh"
    files = [f for f in package.glob("predictors/**/*.py") if f.stem not in describes_models]
    found = {
        file.relative_to(package).as_posix(): code_hash(file.read_bytes())
        for file in [*files, package / "ingest/worker.py"]
    }
    classed = (ROOT / "tests/data/inference-code.txt").read_text().splitlines()
    assert found == dict(map(str.split, classed))


def test_a_new_code_revision_is_run_again(warehouse, sentences, monkeypatch):
    warehouse.ingest("cld2", sentences)
    revised = dataclasses.replace(registry.find_model("cld2"), code_revision=2)
    monkeypatch.setattr(registry, "MODELS", (revised,))
    assert [warehouse.ingest("cld2", sentences)[0].inferred for _ in range(2)] == [8, 0]


def test_earlier_runs_are_counted_by_when_they_were_current(warehouse):
    for answer in ("en", "de", "en", "fr"):
        store_answers(warehouse, ["it"], {"m": [answer]})
    said = [warehouse.errors(f"m~{n}")["predicted"][0].as_py() for n in (1, 2)]
    assert said == ["eng", "deu"]
    with pytest.raises(LidwhError, match="has no run"):
        warehouse.errors("m~3")


def test_a_name_never_falls_back_to_another_thing(warehouse, sentences):
    warehouse.ingest("cld2", [sentences, "d=sentences.csv"], limit=3)
    with pytest.raises(LidwhError, match="'cld2' has no run"):
        warehouse.languages("cld2", "d")
    warehouse.ingest("cld2", "d")
    write_csv(sentences, [(f"{text}!", label) for text, label in SENTENCES])
    warehouse.ingest("cld2+best_effort", "d")
    for dataset in ("d", "d+limit=3"):
        with pytest.raises(LidwhError, match="is stale"):
            warehouse.languages("cld2", dataset)
    with pytest.raises(LidwhError, match="Choose one with --dataset"):
        warehouse.languages("cld2")
    warehouse.remove_dataset("d")
    with pytest.raises(LidwhError, match="Which dataset is 'd'"):
        warehouse.leaderboard("d")
    with pytest.raises(LidwhError, match="has no run"):
        warehouse.languages("cld")


def test_a_sample_is_stale_even_if_it_was_not_drawn_again(warehouse, sentences, monkeypatch):
    warehouse.ingest("cld2", sentences, limit=3)
    monkeypatch.setattr("lidwh.ingest.versions.redraw_samples", lambda *_: None)  # As if killed.
    write_csv(sentences, SENTENCES[:5])
    warehouse.ingest("cld2", sentences)
    assert warehouse.leaderboard()["dataset"].to_pylist() == ["sentences"]


def test_the_mark_of_training_data_follows_lineage(warehouse, sentences):
    warehouse.ingest("pyfranc", ["x=udhr_excerpts", write_csv("not-udhr.csv", SENTENCES)], limit=5)
    warehouse.build("built", "x", sample={"max_per_language": 1})
    warehouse.ingest("pyfranc", sentences, drawn_from="udhr")
    warehouse.remove_dataset("x")
    write_csv(sentences, SENTENCES[:5])
    warehouse.ingest(["pyfranc", "cld2"], ["built", "sentences", "y=udhr_excerpts"], limit=4)
    marked = column(warehouse, "select dataset from leaderboard where trained_on_dataset")
    assert marked == ["built+limit=4", "sentences", "sentences+limit=4", "y+limit=4"]
    assert cli("leaderboard").stdout.count("pyfranc †") == 4
