"""Deletes a corpus's answers. Its verdicts are people's work, and always stay."""

import logging
from pathlib import Path

from lidwh.corpus.triage import forget_triage
from lidwh.warehouse.corpora import CorpusFolder, corpus_runs, find_corpus
from lidwh.warehouse.store import Store

log = logging.getLogger(__name__)


def remove_corpus_run(store: Store, run_id: str) -> bool:
    """Delete a run if it is on a corpus, and return whether it was."""
    for run in corpus_runs(store):
        if run.run_id == run_id:
            with (folder := CorpusFolder(store, run.corpus)).lock("shards"):
                store.remove(folder.run_folder(run))
                forget_triage(store, run)
            return True
    return False


def remove_corpus(store: Store, name: str) -> None:
    """Delete a corpus's record and all its runs."""
    folder, _ = find_corpus(store, name)
    with folder.lock("shards"):
        for run in folder.runs():
            forget_triage(store, run)
        for part in filter(Path.exists, (folder.path / "runs", folder.path / "unfinished")):
            store.remove(part)
        (folder.path / "corpus.parquet").unlink()
    if folder.files("verdicts"):
        log.info(f"Its verdicts are kept, and count again for a corpus that is called {name}.")
