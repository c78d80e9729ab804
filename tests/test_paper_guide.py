"""The guide from checkpoints to a paper runs, and prints what it shows."""

import os
import subprocess
from pathlib import Path

import pytest

from tests.helpers import blocks, real_data
from tests.test_docs import assert_shown, printed, session

PAGE = "docs/paper.md"


def test_from_checkpoints_to_a_paper(lid176):
    trainer = os.environ.get("LIDWH_FASTTEXT_TRAINER") or pytest.skip(
        "LIDWH_FASTTEXT_TRAINER is not set"
    )
    for file in (real_data("news.parquet"), real_data("short_texts.parquet"), lid176):
        Path(file.name).symlink_to(file)
    printed(blocks(PAGE, "sh")[0])
    subprocess.run([trainer, "-c", blocks(PAGE, "python")[0]], check=True, capture_output=True)
    for command, lines in session(PAGE):
        assert_shown(lines, printed(command))
    assert Path("matrix.pdf").read_bytes().startswith(b"%PDF")
    for words in ("checkpoint", "each-change"):
        [figure] = Path("figures").glob(f"*{words}*.svg")
        assert "epoch10" in figure.read_text() and " on unseen" in figure.read_text()
