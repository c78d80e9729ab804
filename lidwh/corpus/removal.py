"""Deletes a corpus's answers. Its verdicts are people's work, and always stay."""

import logging

from lidwh.warehouse.corpora import StoredCorpus, find_corpus, stored_corpora
from lidwh.warehouse.store import Store

log = logging.getLogger(__name__)


def remove_corpus_run(store: Store, run_id: str) -> bool:
    """Return whether a corpus had it."""
    for record in stored_corpora(store):
        corpus = StoredCorpus(store, record["corpus"])
        for run in corpus.runs():
            if run["run_id"] == run_id:
                with corpus.lock("shards"):
                    store.remove(corpus.run_folder(run))
                return True
    return False


def remove_corpus(store: Store, name: str) -> None:
    corpus, _ = find_corpus(store, name)
    with corpus.lock("shards"):
        for folder in filter(
            lambda x: x.exists(), [corpus.folder / "runs", corpus.folder / "filters"]
        ):
            store.remove(folder)
        (corpus.folder / "corpus.parquet").unlink()
    if corpus.files("verdicts"):
        log.info(f"Its verdicts are kept, and count again for a corpus that is called {name}.")
