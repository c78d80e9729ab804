"""The examples in the docs run, and the generated pages are up to date."""

import gzip
import json
import re
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from tests.crawl import fill_in, write_web_pages
from tests.helpers import ROOT, SENTENCES, blocks, cli, real_data, write_csv


@pytest.mark.parametrize("script", ["command_reference", "view_reference"])
def test_the_generated_references_are_current(script):
    check = subprocess.run([sys.executable, ROOT / f"scripts/{script}.py", "--check"])
    assert check.returncode == 0, f"Run python scripts/{script}.py"


def test_ci_runs_the_readmes_test_command():
    assert blocks("README.md", "sh")[1] in (ROOT / ".ci/run").read_text()


def test_the_python_examples(warehouse):
    script = warehouse.path.parent / "example.py"
    script.write_text(blocks("docs/python.md", "python")[0])
    # From a script with no main guard, as people write them.
    output = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert output.stdout.count("cld2+best_effort") >= 1
    assert "0.8333" in subprocess.check_output(
        [sys.executable, "-c", blocks("docs/python.md", "python")[1]], text=True
    )


def test_links_lead_somewhere():
    for page in [*ROOT.glob("*.md"), *(ROOT / "docs").glob("*.md")]:
        links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))
        for name, anchor in links:
            target = page.parent / (name or page.name)
            assert target.exists() and (not anchor or anchor in anchors(target)), (
                page,
                name,
                anchor,
            )


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def session(page):
    """Each command of the page's console blocks, with the lines that it is said to print."""
    steps = re.split(r"^\$ ", "".join(blocks(page, "console")), flags=re.MULTILINE)[1:]
    return [(command, lines) for command, *lines in map(str.splitlines, steps)]


def printed(command):
    result = subprocess.run(command, shell=True, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return (result.stdout + result.stderr).splitlines()


def assert_shown(lines, output):
    def comparable(line):
        return re.sub(r"in [\d.]+ s\.", "", line).split()

    assert all(comparable(x) in map(comparable, output) for x in lines if x != "…"), output


@pytest.mark.parametrize("has_shown_data", [True, False])
@pytest.mark.parametrize("page", ["comparing", "robustness", "choosing", "policies", "building"])
def test_a_guide_runs_in_order_from_an_empty_folder(page, has_shown_data, lid176):
    """On the data that it was written for, it also prints what it shows."""
    if has_shown_data:
        rows = pq.read_table(real_data("close_languages.parquet")).to_pylist()
        texts = [(row["text"], row["language"]) for row in rows]
    else:
        others = [
            ("Hola, buenos días", "es"),
            ("Bon dia a tothom", "ca"),
            ("Bos días", "gl"),
            ("Добро утро", "mk"),
        ]
        texts = [(f"{text} {n}", label) for n in range(9) for text, label in [*SENTENCES, *others]]
    write_csv("texts.csv", texts)
    Path("train.txt").write_text(texts[0][0], encoding="utf-8")
    Path("lid.176.ftz").symlink_to(lid176)
    page = f"docs/{page}.md"
    if page.endswith("building.md"):
        Path("recipe.toml").write_text(blocks(page, "toml")[0])
    text = (ROOT / page).read_text(encoding="utf-8")
    for kind, block in re.findall(r"^```(sh|console)\n(.*?)^```", text, re.DOTALL | re.MULTILINE):
        command, *lines = block.splitlines() if kind == "console" else [f"set -e\n{block}"]
        output = printed(command.removeprefix("$ "))
        if has_shown_data and page.endswith("choosing.md"):  # Its tables hold times.
            assert_shown([line for line in lines if line.startswith(("model", "Use"))], output)
        elif has_shown_data:
            assert_shown(lines, output)
    if has_shown_data and page.endswith("policies.md"):
        Path("example.py").write_text(blocks(page, "python")[0])
        assert printed("python example.py")[0].startswith("cat ca 0.99")


def ids_in(folder):
    lines = (line for path in Path(folder).rglob("*.gz") for line in gzip.open(path))  # noqa: SIM115
    return sorted(json.loads(line)["id"] for line in lines)


LOAD = """
import datasets
print(*(datasets.load_dataset("kept", name, cache_dir="cache")["train"].num_rows for name in (None, "ast")))
"""


def test_filtering_a_crawl(lid176, warehouse, monkeypatch):
    pages = pq.read_table(real_data("web_pages.parquet")).to_pylist()
    write_web_pages("data", pages)
    truth = {
        page["id"]: page["label"][:3] * (page["verdict"] or "").startswith("1") for page in pages
    }
    Path("lid.176.ftz").symlink_to(lid176)
    for command, lines in session("docs/filtering.md"):
        assert_shown(lines, printed(command))
        if "corpus sample" in command:
            fill_in(command.split()[-1], truth)
    printed("set -e\n" + blocks("docs/filtering.md", "sh")[0])
    assert len(list(Path("kept").glob("*/"))) == 186
    read = {page["label"] for page in pages if page["was_read"]}
    ranked = warehouse.corpus_triage("crawl", "own-labels", languages=sorted(read))["language"]
    assert len(ranked) == 22 and {"ast", "gla", "nno"} <= set(ranked[:5].to_pylist())
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    loaded = subprocess.check_output([sys.executable, "-c", LOAD], text=True).split()
    assert loaded == [str(len(ids_in(folder))) for folder in ("kept", "kept/ast")]
    Path("pipeline.py").write_text(blocks("docs/policies.md", "python")[1])
    printed("python pipeline.py")
    empty = {page["id"] for page in pages if not page["text"]}  # datatrove's reader skips these.
    assert ids_in("filtered") == [each for each in ids_in("kept") if each not in empty] != []


def test_the_readme_and_the_sql_page_show_what_their_commands_print():
    command = blocks("README.md", "sh")[0].split(".venv/bin/")[-1]
    ranking, result = (block.splitlines() for block in blocks("README.md", "text"))
    assert_shown(ranking, printed(command))
    assert max(map(len, ranking)) <= 100 and printed(blocks("README.md", "sh")[2]) == result
    queries, outputs = (blocks("docs/sql.md", kind) for kind in ("sql", "text"))
    for query, output in zip(queries, outputs, strict=True):
        assert cli("sql", query).stdout == output
