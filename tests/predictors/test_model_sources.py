"""Where models come from: the hub, a folder, a class, a plugin."""

from pathlib import Path

import pytest

from lidwh.predictors.registry import MODELS, find_model
from lidwh.predictors.weights import GitHubWeights
from tests.helpers import ROOT, blocks, cli, cli_rows, write_fasttext
from tests.model_files import LABELS, is_available, require, write_transformer, write_weights


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def serve(hub, info):
    files = contents(write_weights(info))
    if isinstance(info.weights, GitHubWeights):
        hub.add(
            info.weights.repository,
            {info.weights.files[0]: files["fun_langid.py"]},
            info.weights.commit,
        )
        return info.weights.commit
    return hub.add_for(info.weights.repository, {"tf_model.h5": "unwanted", **files})


def test_every_installed_hub_model_loads_and_then_needs_no_network(hub, sentences, monkeypatch):
    installed = [info for info in MODELS if info.weights and is_available(info)]
    command, commits = ["ingest", "--dataset", sentences, "--workers", 1], {}
    for info in installed:
        commits[info.name] = serve(hub, info)
        if info.name.startswith("GlotLID"):  # They share a repository, and the mock has one commit.
            cli(*command, "--model", info.name)
    command += [f"--model={name.lower()}" for name in commits]
    assert {row["model"] for row in cli_rows(*command)} == set(commits)
    for run in cli_rows("runs"):
        assert commits[run["model"]] in run["weights"]
    assert not any("tf_model" in path for _, path in hub.requests)
    assert all(row["ready"] for row in cli_rows("models") if row["model"] in commits)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert cli(*command).stderr.count("already stored") == len(commits)


def test_new_weights_on_the_hub_are_a_new_run(hub, sentences):
    for seed in (1, 2):
        hub.add(
            "me/lid",
            {"tiny.ftz": write_fasttext("m.bin", LABELS, seed=seed).read_bytes()},
            str(seed) * 40,
        )
        cli("ingest", "--model", "hf:me/lid", "--dataset", sentences)
    runs = [(run["weights"], run["status"]) for run in cli_rows("runs")]
    assert runs == [
        (f"me/lid@{'1' * 40}/tiny.ftz", "superseded"),
        (f"me/lid@{'2' * 40}/tiny.ftz", "current"),
    ]


def test_any_text_classification_repository(hub):
    require(find_model("papluca"))
    write_transformer(Path("own"))
    hub.add("me/bert", contents(Path("own")))
    assert cli_rows("predict", "--model", "hf:me/bert", "Der Bus")[0]["score"] > 0


def test_one_failure_stops_no_other_model(hub, sentences):
    hub.refusals["cis-lmu/glotlid"] = (403, None)
    Path("broken.py").write_text(
        "class Model:\n    revision = '1'\n    def predict(self, texts): 1 / 0"
    )
    models = [f"--model={name}" for name in ("GlotLID", "broken:Model", "cld2")]
    result = cli("ingest", *models, "--dataset", sentences, status=1)
    assert "cld2" in result.stdout
    for part in ("HTTP 403", "--model GlotLID=PATH", "ZeroDivisionError"):
        assert part in result.stderr


def test_a_missing_extra_names_its_install_command(monkeypatch, warehouse):
    from importlib.metadata import PackageNotFoundError

    def missing(package):
        raise PackageNotFoundError(package)

    monkeypatch.setattr("lidwh.predictors.info.version", missing)
    with pytest.raises(Exception, match=r'pip install "\.\[lingua\]"'):
        warehouse.ingest("lingua")
    declared = (ROOT / "pyproject.toml").read_text()
    assert all(f"\n{info.extra} = [" in declared for info in MODELS if info.extra)


def test_the_docs_own_model_as_a_class_and_as_a_plugin(warehouse, sentences, monkeypatch):
    Path("my_lid.py").write_text(blocks("docs/models.md", "python")[0], encoding="utf-8")
    Path("my_lid-1.dist-info").mkdir()
    Path("my_lid-1.dist-info/METADATA").write_text("Name: my-lid\nVersion: 1\n")
    Path("my_lid-1.dist-info/entry_points.txt").write_text(
        "[lidwh.models]\nstopwords = my_lid:Stopwords\n"
    )
    assert (
        cli_rows("ingest", "--model", "my_lid:Stopwords", "--dataset", sentences)[0]["accuracy"] > 0
    )
    monkeypatch.setenv("PYTHONPATH", str(Path.cwd()))
    rows = cli_rows("ingest", "--model", "StopWords+fewest=9", "--dataset", sentences)
    assert (rows[1]["model"], rows[1]["accuracy"]) == ("stopwords+fewest=9", 0)


def test_what_an_own_class_prints_stays_out_of_the_results(sentences):
    Path("own.py").write_text(
        "print('loading')\n"
        "class Model:\n"
        "    def predict(self, texts):\n"
        "        print('chatter')\n"
        "        return ['en'] * len(texts)\n"
    )
    assert cli_rows("ingest", "--model", "own:Model", "--dataset", sentences)[0]["accuracy"] == 0.25


def test_the_support_matrix_lists_what_a_model_can_emit(lid176):
    rows = cli_rows("models", "--matrix", "-m", "cld2", "-m", "pyfranc", "-m", f"ft={lid176}")
    matrix = {row["language"]: (row["cld2"], row["pyfranc"], row["ft"]) for row in rows}
    assert (matrix["jpn"], matrix["dan"], matrix["gsw"][2]) == ((1, 1, 1), (1, 1, 1), 1)
    assert matrix["cnr"][0] == 0  # cld2 has a name for it, and never detects it.
