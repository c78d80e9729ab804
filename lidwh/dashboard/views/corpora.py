"""What is in a corpus, and is it truly in those languages?"""

from collections.abc import Callable
from typing import Any

import streamlit as st

from lidwh.corpus.judging import Line, judge, waiting
from lidwh.corpus.policies import purity
from lidwh.corpus.sampling import as_sheet, sample
from lidwh.corpus.scope import OWN_LABELS, CorpusScope
from lidwh.corpus.summary import score_spread, summary
from lidwh.dashboard import controls, data, url, viewer, widgets
from lidwh.report import charts, wording
from lidwh.warehouse.corpora import stored_corpora
from lidwh.warehouse.records import CorpusRun
from lidwh.warehouse.schemas import Row

_DRAWN_AT_ONCE = 50
_HOSTS = 200
_VERDICTS = {"1": "Yes, it is", "0": "No, another language", "NL": "No language"}
_KEYS = {"1": "1", "0": "0", "NL": "N"}


@st.cache_resource(max_entries=30, show_spinner="Reading the corpus")
def _cached(key: str, _question: Callable[[], Any]) -> Any:
    return _question()


def _ask(
    question: Callable[..., Any], corpus: CorpusScope, *arguments: Any, by_verdicts: bool = False
) -> Any:
    """Remembered until the corpus's answers or corrections change, or also its verdicts."""
    answers = [list(corpus.answers(run).values()) for run in corpus.current_runs]
    verdicts = [corpus.folder.files(kind) for kind in ("sheets", "verdicts") if by_verdicts]
    key = repr((question.__name__, arguments, answers, verdicts, corpus.record.corrections))
    return _cached(key, lambda: question(corpus, *arguments))


def show() -> None:
    """Draw the Corpora page."""
    names = [each.corpus for each in stored_corpora(data.store())]
    if not names:
        raise widgets.NothingToShow(
            "This warehouse has no corpus yet. Label a folder of shards:",
            *("ingest", "--model", "cld2", "--corpus", "crawl=FOLDER"),
        )
    with controls.row():
        corpus = CorpusScope(data.store(), controls.select("Corpus", "corpus", names))
        if not corpus.current_runs:
            raise widgets.NothingToShow(
                "No model has labelled it:", "ingest", "--model", "cld2", "--corpus", corpus.name
            )
        run = controls.select_run(
            "Model", "labeller", sorted(corpus.current_runs, key=lambda x: x.model == OWN_LABELS)
        )
        rows = _ask(summary, corpus, [run.run_id], None, [], None).to_pylist()
        known = {row["language"]: row["name"] for row in rows if row["language"]}
        if not known:
            st.info("This model names no language in it.")
            return
        language = controls.select("Language", "asked", list(known), format_func=known.get)
        task = controls.select("Task", "task", ["look", "judge"], format_func=str.capitalize)
    if task == "judge":
        _judging(corpus, run, language, known[language])
    else:
        _overview(corpus, run, rows, language, known[language])


def _overview(
    corpus: CorpusScope, run: CorpusRun, rows: list[Row], language: str, name: str
) -> None:
    judged = _ask(purity, corpus, run.run_id, [], None, by_verdicts=True).to_pylist()
    widgets.table(
        wording.corpus_rows(rows, judged),
        wording.CORPUS,
        most_rows=8,
        on_click=lambda row: url.choose(asked=row["language"]),
        key="corpus",
    )
    st.caption("Click a language. To learn its purity, judge some of its documents.")
    left, right = st.columns(2, gap="large")
    with left:
        widgets.draw(charts.corpus_scores(_ask(score_spread, corpus, run, language), name))
    with right:
        hosts = _ask(summary, corpus, [run.run_id], "host", [f"={language}"], _HOSTS)
        widgets.table(
            hosts.to_pylist(), ["host", "documents", "share", "score_median"], most_rows=9
        )


@st.fragment
def _judging(corpus: CorpusScope, run: CorpusRun, language: str, name: str) -> None:
    draws, judged = waiting(corpus, run, language)
    widgets.plain(f"Judged: {judged:,}. Waiting: {len(draws):,}.", "faint")
    if not draws:
        if st.button(f"Draw {_DRAWN_AT_ONCE} documents", type="primary"):
            sample(corpus, run, [f"={language}"], _DRAWN_AT_ONCE, 0, None)
            st.rerun()
        return
    texts = st.session_state.setdefault("excerpts", {})
    if (draw := draws[0]) and (corpus.name, draw["sheet_id"]) not in texts:
        with st.spinner("Reading the corpus"):
            texts |= {
                (corpus.name, x["id"]): x["text"] for x in as_sheet(corpus, run, draws).to_pylist()
            }
    widgets.plain(f"Is this {name}?", "question")
    with controls.row():
        for verdict, label in _VERDICTS.items():
            # Each document has buttons of its own, so a late key judges no other.
            st.button(
                label,
                key=f"verdict-{verdict}-{draw['content']}-{draw['position']}",
                shortcut=_KEYS[verdict],
                on_click=judge,  # type: ignore[arg-type]
                args=(corpus, [Line(draw["sheet_id"], language, verdict)], False),
            )
    st.html(viewer.sample(texts[corpus.name, draw["sheet_id"]], most=2000))
