"""The examples in the docs run, and the generated page is up to date."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers import ROOT, SENTENCES, blocks, write_csv


def test_the_command_reference_is_current():
    check = subprocess.run([sys.executable, ROOT / "scripts/command_reference.py", "--check"])
    assert check.returncode == 0, "Run python scripts/command_reference.py"


def test_ci_runs_the_readmes_test_command():
    assert blocks("README.md", "sh")[1] in (ROOT / ".ci/run").read_text()


def test_the_python_and_sql_examples(warehouse):
    script = warehouse.path.parent / "example.py"
    script.write_text(blocks("docs/python.md", "python")[0])
    # From a script with no main guard, as people write them.
    output = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert output.stdout.count("cld2+best_effort") >= 1
    assert "0.8333" in subprocess.check_output(
        [sys.executable, "-c", blocks("docs/python.md", "python")[1]], text=True
    )
    for query in "".join(blocks("docs/sql.md", "sql")).split(";")[:-1]:
        assert len(warehouse.sql(query)) > 0


def test_links_lead_somewhere():
    for page in [*ROOT.glob("*.md"), *(ROOT / "docs").glob("*.md")]:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), (page.name, target)


@pytest.mark.parametrize("page", ["comparing", "choosing", "filtering"])
def test_the_three_jobs(page, lid176):
    write_csv("texts.csv", [(f"{text} {n}", label) for n in range(9) for text, label in SENTENCES])
    Path("lid.176.ftz").symlink_to(lid176)
    script = "".join(blocks(f"docs/{page}.md", "sh"))
    result = subprocess.run(["bash", "-ec", script], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert "lid.176" in result.stdout or "German" in result.stdout
