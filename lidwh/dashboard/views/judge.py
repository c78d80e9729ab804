"""Is this document in that language? One key for each, until the class is verified."""

import threading
import time
import uuid
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import streamlit as st

from lidwh.corpus.scope import CorpusScope
from lidwh.corpus.verifying.choosing import PolicyOptions, choose_policy
from lidwh.corpus.verifying.judging import store_verdict
from lidwh.corpus.verifying.plans import Plan, Planner, PlanOptions
from lidwh.corpus.verifying.proof import LOOKAHEAD, prove
from lidwh.corpus.verifying.sampling import NothingToDraw, drawn_documents, sample
from lidwh.corpus.verifying.sheets import excerpts
from lidwh.corpus.verifying.survey import Survey
from lidwh.dashboard import controls, downloads, widgets
from lidwh.errors import LidwhError
from lidwh.report import wording
from lidwh.warehouse.records import CorpusRun, RunKind
from lidwh.warehouse.schemas import Row

_DRAWN_AT_ONCE = 50
_DRAW = f"Draw {_DRAWN_AT_ONCE} documents"
_IN_HAND = 3  # Documents that one reader holds.
_SECONDS_HELD = 600  # After that, a reader who has walked away loses them to another.
_WORDS = {"1": "Yes, it is", "0": "No, another language", "NL": "No language", "?": "Cannot tell"}
_KEYS = {"NL": "N", "undo": "U"}
_BUTTONS = "".join(
    f'<button value="{word}">{label} <kbd>{_KEYS.get(word, word)}</kbd></button>'
    for word, label in (_WORDS | {"undo": "Undo"}).items()
)
_MARKUP = (
    f'<div class="judge"><p class="plain question"></p>{_BUTTONS}<p class="plain sample"></p></div>'
)


@dataclass
class _Sitting:
    """One browser tab's reading of one class."""

    name: str = field(default_factory=lambda: uuid.uuid4().hex)
    taken: int = 0  # The serial number of the last event that was stored.
    draws: dict[str, Row] = field(default_factory=dict)  # Those that it has held, by sheet id.
    texts: dict[str, str] = field(default_factory=dict)
    readers: dict[str, str] = field(default_factory=dict)  # Under whose name each was judged.
    reads_on: bool = False


class _Hands:
    """Who holds which document, so that two readers get different ones."""

    def __init__(self) -> None:
        self.drawing = threading.Lock()
        self._lock, self._held = threading.Lock(), dict[str, tuple[str, float]]()

    def deal(self, sitting: str, draws: list[Row], *, takes_others: bool = False) -> list[Row]:
        with self._lock:
            now, ids = time.monotonic(), [draw["sheet_id"] for draw in draws]
            held = {x: self._held[x] for x in ids if self._held.get(x, ("", 0))[1] > now}
            own = [x for x in ids if x in held and held[x][0] == sitting]
            hand = [*own, *(x for x in ids if x not in own and (takes_others or x not in held))]
            self._held = held | dict.fromkeys(hand[:_IN_HAND], (sitting, now + _SECONDS_HELD))
        return [draws[ids.index(each)] for each in hand[:_IN_HAND]]


@st.cache_resource(show_spinner=False)
def _hands(run_id: str, language: str) -> _Hands:
    return _Hands()


@st.cache_resource(max_entries=8, show_spinner="Reading the corpus")
def _survey(key: str, _planner: Planner, _plans: list[Plan]) -> Survey:
    return _planner.survey(_plans, LOOKAHEAD)


def judging(corpus: CorpusScope, run: CorpusRun, language: str, name: str) -> None:
    """Draw the Judge task."""
    with controls.row():
        reader = controls.text("Reader", "reader", placeholder="your name").strip()
    _reading(corpus, run, language, name, reader)


@st.fragment
def _reading(corpus: CorpusScope, run: CorpusRun, language: str, name: str, reader: str) -> None:
    sitting = st.session_state.setdefault(f"sitting {run.run_id} {language}", _Sitting())
    key, hand, above = f"judge-{sitting.name}", [], st.container()
    with above:
        try:
            _store(corpus, sitting, reader, (st.session_state.get(key) or {}).get("events") or [])
            hand = _next_documents(corpus, run, language, sitting)
        except (LidwhError, OSError) as error:
            widgets.problem(str(error))
    texts = {draw["sheet_id"]: sitting.texts[draw["sheet_id"]] for draw in hand}
    given = {
        "question": f"Is this {name}?",
        "documents": [
            {"id": x, "text": y, "direction": wording.direction(y)} for x, y in texts.items()
        ],
        "taken": sitting.taken,
        "sitting": key,
        "visit": f"{key} {reader}",
    }
    keys = widgets.component(Path(__file__).with_suffix(".js"), _MARKUP)
    keys(key=key, data=given, on_events_change=lambda: None)


def _store(corpus: CorpusScope, sitting: _Sitting, reader: str, events: list[Row]) -> None:
    for event in events:
        if event["serial"] > sitting.taken and event["word"] in (*_WORDS, ""):
            whose = reader if event["word"] else sitting.readers[event["id"]]
            store_verdict(corpus, sitting.draws[event["id"]], whose, event["word"])
            sitting.taken, sitting.readers[event["id"]] = event["serial"], whose


def _standing(corpus: CorpusScope, run: CorpusRun, language: str) -> tuple[Row | None, list[Row]]:
    """The class's proof, if it has a plan, and its draws that are not read."""
    with corpus.database([run]) as database:
        planner = Planner(corpus, database, run)
        sampled = [each for each in planner.sampled_classes() if each.name == language]
        plans = planner.plans(sampled, PlanOptions())
        files = [corpus.folder.files("sheets"), list(corpus.answers(run).values())]
        proofs = prove(database, _survey(repr((plans, files)), planner, plans)) if plans else []
        unread = drawn_documents(corpus, database, run, "unread")
    own = [
        x for x in unread if x["language"] == language and not planner.has_replaced(x["plan_id"])
    ]
    return next(iter(proofs), None), own


def _next_documents(
    corpus: CorpusScope, run: CorpusRun, language: str, sitting: _Sitting
) -> list[Row]:
    (proof, unread), hands = _standing(corpus, run, language), _hands(run.run_id, language)
    progress, offer = st.container(), st.empty()
    is_over = proof is not None and _is_done(proof) and not sitting.reads_on
    hand = [] if is_over else hands.deal(sitting.name, unread)
    if is_over:
        offer.button("Read on anyway", on_click=lambda: setattr(sitting, "reads_on", True))
    elif not hand and (sitting.draws or offer.button(_DRAW, type="primary")):
        offer.empty()
        with hands.drawing, st.spinner("Reading the corpus"):
            # Another reader may have drawn meanwhile.
            if not hands.deal(sitting.name, _standing(corpus, run, language)[1]):
                with suppress(NothingToDraw):
                    sample(corpus, run, [f"={language}"], PlanOptions(), _DRAWN_AT_ONCE, None)
        proof, unread = _standing(corpus, run, language)
        hand = hands.deal(sitting.name, unread)
        if not (hand := hand or hands.deal(sitting.name, unread, takes_others=True)):
            widgets.plain("Every document of this language has been read.", "notice")
    if proof:
        with progress:
            _show_progress(corpus, run, proof, len(unread))
    if any(draw["sheet_id"] not in sitting.texts for draw in hand):
        ahead = [*hand, *unread[:_DRAWN_AT_ONCE]]
        with st.spinner("Reading the corpus"):
            sitting.texts |= zip(
                (x["sheet_id"] for x in ahead), excerpts(corpus, ahead), strict=True
            )
    sitting.draws |= {draw["sheet_id"]: draw for draw in hand}
    return hand


def _is_done(proof: Row) -> bool:
    """Whether more reading would probably change nothing."""
    return proof["status"] in ("verified", "too impure") and not proof["more_verdicts"]


def _show_progress(corpus: CorpusScope, run: CorpusRun, proof: Row, waiting: int) -> None:
    read, is_verified, is_done = proof["sampled"], proof["status"] == "verified", _is_done(proof)
    st.progress(1.0 if is_done else read / max(read + (proof["more_verdicts"] or 0), 1))
    proved = (
        f"Verified: {proof['kept_share']:.0%} of it, at a purity of {proof['low']:.3g} or more."
        if is_verified
        else f"Nothing is verified at {proof['target']:g}: {proof['status']}."
    )
    step = wording.next_step(proof | {"unread": 0, "second_opinion": None})
    widgets.plain(
        f"Judged: {read:,}. Waiting: {waiting:,}. {proved} {step[:1].upper()}{step[1:]}",
        "notice" if is_done else "faint",
    )
    if is_verified and (run.spec or run.kind is RunKind.OWN_LABELS):
        options = PolicyOptions([], None, None, True, (), {})
        downloads.policy(lambda: choose_policy(corpus, run, options).applied.policy)
