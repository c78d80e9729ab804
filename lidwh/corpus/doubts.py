"""Names a corpus's own labels that are probably misread, with the command that corrects each."""

from collections.abc import Iterator

from lidwh.corpus.classes import language_of
from lidwh.corpus.scope import CorpusScope
from lidwh.languages import iso
from lidwh.languages.labels import spelling_of
from lidwh.languages.names import language_of_country
from lidwh.languages.sources import AMBIGUOUS
from lidwh.results.doubts import Doubt, unknown_labels, warn_of
from lidwh.warehouse.database.sql_files import read_sql
from lidwh.warehouse.records import CorpusRun, RunKind


def doubt_own_labels(corpus: CorpusScope) -> None:
    """Warn of each one that names no language, or that the models take for its other meaning."""
    for run in (run for run in corpus.current_runs if run.kind is RunKind.OWN_LABELS):
        meanings = corpus.meanings(run)
        unknown = [
            {"raw_label": raw, "status": "unknown", "model": run.model}
            for raw, label in meanings.items()
            if label.language and not label.is_known
        ]
        doubts = [*_other_meanings(corpus, run), *unknown_labels(unknown)]
        warn_of(corpus.folder.store, corpus.name, doubts)


def _other_meanings(corpus: CorpusScope, run: CorpusRun) -> Iterator[Doubt]:
    """als is Tosk Albanian to ISO and Alemannic to Wikipedia, and se is Sami or else Sweden's."""
    meanings, others = corpus.meanings(run), dict[str, str]()
    corrected = {each.label for each in corpus.record.corrections}
    for raw, label in meanings.items():
        spelling = spelling_of(raw)
        other = AMBIGUOUS.get(spelling) or language_of_country(spelling)
        if label.language and label.is_iso and other and spelling not in corrected:
            is_the_same = other in (label.language, "eng", *iso.stands_for(label.language))
            others |= {} if is_the_same else {raw: other}
    if not others:
        return
    with corpus.database(corpus.current_runs) as database:
        query = read_sql("questions/corpus_label_evidence")
        rows = database.rows(query, run_id=run.run_id, labels=list(others))
    for row in rows:
        other = others.get(raw := row["raw_label"])
        if other and language_of(row["answer"]) in iso.equivalents(other):
            del others[raw]
            reason = (
                f"is read as {meanings[raw].name}, but {row['model']} says {iso.name_of(other)} "
                f"for {row['documents']:,} of the {row['answered']:,} documents that it answers"
            )
            yield Doubt(raw, reason, other, run.model)
