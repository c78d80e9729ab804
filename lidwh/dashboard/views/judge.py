"""Is this document in that language?"""

from lidwh.corpus.scope import CorpusScope
from lidwh.warehouse.records import CorpusRun


def judging(corpus: CorpusScope, run: CorpusRun, language: str, name: str) -> None:
    """Draw the Judge task."""
