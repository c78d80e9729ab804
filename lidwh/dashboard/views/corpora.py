"""What is in a corpus, and is it truly in those languages?"""

from collections.abc import Callable
from typing import Any

import streamlit as st

from lidwh.corpus.classes import classes_of, labels_for
from lidwh.corpus.scope import CorpusScope
from lidwh.corpus.summary import score_spread, summary
from lidwh.corpus.verifying.purity import purity
from lidwh.dashboard import controls, data, url, widgets
from lidwh.dashboard.tables import Click, table
from lidwh.dashboard.views.judge import judging
from lidwh.predictors.policy.file import OWN_LABELS
from lidwh.report import charts, wording
from lidwh.warehouse.corpora import stored_corpora
from lidwh.warehouse.records import CorpusRun
from lidwh.warehouse.schemas import Row

_HOSTS = 200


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
        known = {
            row["language"]: wording.class_title(row["name"], row["language"])
            for row in rows
            if row["language"]
        }
        if not known:
            st.info("This model names no language in it.")
            return
        language = controls.select(
            "Language",
            "asked",
            list(known),
            _place(corpus, run, list(known)),
            format_func=known.get,
        )
        task = controls.select("Task", "task", ["look", "judge"], format_func=str.capitalize)
    if task == "judge":
        judging(corpus, run, language, known[language])
    else:
        _overview(corpus, run, rows, language, known[language])


def _place(corpus: CorpusScope, run: CorpusRun, names: list[str]) -> int:
    """Another model may have another code for the language that was chosen, or lack it."""
    last = st.session_state.get("widget-asked")
    if not (asked := url.given("asked") or last) or asked in names:
        return names.index(asked) if asked else 0
    labels = set(labels_for(corpus, run, [asked])[asked])
    same = [x.name for x in classes_of(corpus, run) if x.name in names and labels & set(x.labels)]
    if not same:
        widgets.plain(f"{run.model} gives no document to {asked}.", "faint")
    return names.index(same[0]) if same else 0


def _overview(
    corpus: CorpusScope, run: CorpusRun, rows: list[Row], language: str, name: str
) -> None:
    judged = _ask(purity, corpus, run, [], by_verdicts=True).to_pylist()
    click = Click(lambda row: url.choose(asked=row["language"]), ["language"], ["name"])
    table("corpus", wording.corpus_rows(rows, judged), wording.CORPUS, most_rows=8, click=click)
    st.caption("Click a language. To learn its purity, judge some of its documents.")
    left, right = st.columns(2, gap="large")
    with left:
        widgets.draw(charts.corpus_scores(_ask(score_spread, corpus, run, language), name))
    with right:
        hosts = _ask(summary, corpus, [run.run_id], "host", [f"={language}"], _HOSTS + 1)
        if hosts["host"].null_count == len(hosts):
            st.caption("These documents have no URL, so their hosts are unknown.")
            return
        columns = ["host", "documents", "share", "score_median"]
        table("hosts", hosts.slice(0, _HOSTS).to_pylist(), columns, most_rows=9)
        if len(hosts) > _HOSTS:
            st.caption(
                f"These are the {_HOSTS} largest hosts. `lidwh corpus summary` has them all."
            )
