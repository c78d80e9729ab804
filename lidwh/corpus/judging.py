"""Reads people's verdicts back from a sheet, and stores them for good."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from lidwh.corpus.scope import CorpusScope
from lidwh.errors import LidwhError, listing
from lidwh.ingest.readers.columns import positions
from lidwh.ingest.readers.formats import Input, read_table, reading
from lidwh.ingest.readers.options import ReadOptions
from lidwh.languages import iso
from lidwh.languages.labels import NON_LANGUAGE, parse_label
from lidwh.support.in_memory import InMemory
from lidwh.warehouse import schemas
from lidwh.warehouse.database.sql_files import whole_view
from lidwh.warehouse.records import CorpusRun
from lidwh.warehouse.schemas import Row

log = logging.getLogger(__name__)

_YES = {"1", "1.0", "1,0", "yes", "y", "true", "right", "correct"}
_NO = {"0", "0.0", "0,0", "no", "n", "false", "wrong", "incorrect"}
# Quality at a Glance: correct, correct but short or boilerplate; wrong language, not language.
_CORRECT, _INCORRECT = {"c", "cc", "cs", "cb"}, {"wl", "nl"}
_ALSO_LANGUAGES = {"no": _YES | _NO, "cs": _CORRECT | _INCORRECT, "nl": _CORRECT | _INCORRECT}


class Line(NamedTuple):
    """A row of a sheet, as its reader left it."""

    id: str
    language: str
    verdict: str


class Verdict(NamedTuple):
    """What a reader's word means."""

    is_right: bool
    true_language: str | None


def read_sheet(sheet: object, encoding: str) -> list[Line]:
    """The rows that have a verdict, from a file or a frame."""
    is_file = isinstance(sheet, str | os.PathLike)
    source: Input = Path(str(sheet)).expanduser() if is_file else InMemory("sheet", sheet)
    options = ReadOptions(text_names=["id"], label_column="verdict", encoding=encoding)
    with reading(source):
        header, batches, _ = read_table(source, options)
        found = [positions(header or [], [name]) for name in Line._fields]
        if not all(len(places) == 1 for places in found):
            raise LidwhError("it needs one column each of id, language and verdict.")
        columns = ([batch[places[0]].to_pylist() for places in found] for batch in batches)
        lines = [Line(*map(str.strip, row)) for each in columns for row in zip(*each, strict=True)]
    return [line for line in lines if line.verdict]


def judge(corpus: CorpusScope, lines: Sequence[Line], replace: bool) -> int:
    """Store all of the verdicts, or none. Return how many are new."""
    if not lines:
        raise LidwhError("The sheet has no verdict yet. Fill in its column verdict.")
    words = {line.verdict.lower() for line in lines}
    with corpus.folder.lock("verdicts"):
        with corpus.database([]) as database:
            draws = database.rows(whole_view("internal.stored_draws"))
            stored = {_key(row): row for row in database.rows(whole_view("verdicts"))}
        drawn = {(draw["sheet_id"], draw["language"]): draw for draw in draws}
        new: dict[tuple[str, int, str], Row] = {}
        for line in lines:
            if (draw := drawn.get((line.id, parse_label(line.language).language))) is None:
                raise LidwhError(
                    f"No document {line.id!r} was drawn from {corpus.name} as {line.language!r}. "
                    "Leave the columns id and language as they were written."
                )
            row = draw | {"verdict": line.verdict} | _read(line, draw["language"], words)._asdict()
            if _contradicts(new.setdefault(_key(row), row), row):
                raise LidwhError(f"The sheet has two different verdicts on {line.id!r}.")
        changed = [row for key, row in new.items() if _contradicts(stored.get(key, row), row)]
        if changed and not replace:
            raise LidwhError(
                f"Nothing was stored, since {len(changed):,} of the verdicts contradict stored "
                f"ones: {listing(row['sheet_id'] for row in changed)}. --replace takes them."
            )
        fresh = [row for key, row in new.items() if key not in stored or _adds_to(stored[key], row)]
        if fresh:
            corpus.folder.append("verdicts", fresh, schemas.VERDICTS, "judged_at")
    known = f" {len(new) - len(fresh):,} were stored already." if len(fresh) < len(new) else ""
    log.info(f"Stored {len(fresh):,} verdicts on {corpus.name}.{known}")
    return len(fresh)


def waiting(corpus: CorpusScope, run: CorpusRun, language: str) -> tuple[list[Row], int]:
    """Return a language's unread draws, in an order that hides scores, and how many are read."""
    contents = {each.content for each in corpus.answers(run).values()}
    with corpus.database([run]) as database:
        draws = [
            draw
            for draw in database.rows(whole_view("internal.corpus_draws"))
            if (draw["run_id"], draw["language"]) == (run.run_id, language)
        ]
    unjudged = [x for x in draws if x["is_right"] is None and x["content"] in contents]
    unjudged.sort(key=lambda draw: (draw["drawn_at"], draw["checksum"], draw["position"]))
    return unjudged, sum(draw["is_right"] is not None for draw in draws)


def _key(row: Row) -> tuple[str, int, str]:
    return row["id"], row["checksum"], row["language"]


def _contradicts(old: Row, new: Row) -> bool:
    named = {old["true_language"], new["true_language"]} - {None}
    return old["is_right"] != new["is_right"] or (len(named) > 1 and not new["is_right"])


def _adds_to(old: Row, new: Row) -> bool:
    return _contradicts(old, new) or bool(new["true_language"] and not old["true_language"])


def _read(line: Line, shown: str, words: set[str]) -> Verdict:
    """`words` are all the sheet's verdicts, which tell whether `no` is an answer or Norwegian."""
    word = line.verdict.lower()
    as_code = _as_code(word, shown)
    label = parse_label(line.verdict)
    if as_code and (word not in _ALSO_LANGUAGES or line.verdict in ("CS", "NL")):
        return as_code
    if label.language is None or not label.is_iso:
        raise LidwhError(
            f"The verdict {line.verdict!r} on {line.id!r} is not understood. Write 1 or 0, yes or "
            "no, C, CC, CS, CB, WL or NL, or the true language. Leave it empty if you cannot tell."
        )
    as_language = Verdict(label.language in (shown, *iso.same_in_use(shown)), label.language)
    if as_code is None:
        return as_language
    plain = words - _ALSO_LANGUAGES.keys()
    has_codes = bool(plain & _ALSO_LANGUAGES[word])
    has_languages = any(_as_code(each, shown) is None for each in plain)
    if has_codes != has_languages:
        return as_code if has_codes else as_language
    if as_code.is_right == as_language.is_right:
        return Verdict(False, None)
    raise LidwhError(
        f"The verdict {line.verdict!r} on {line.id!r} may be an answer, or mean {label.name}. "
        f"Write 1, 0 or {label.language}."
    )


def _as_code(word: str, shown: str) -> Verdict | None:
    if word in _YES | _CORRECT:
        return Verdict(True, shown)
    if word in _NO | _INCORRECT:
        return Verdict(False, NON_LANGUAGE if word == "nl" else None)
    return None
