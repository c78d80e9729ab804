"""Stores people's verdicts for good."""

import logging
from collections.abc import Sequence

from lidwh.corpus.classes import language_of
from lidwh.corpus.scope import CorpusScope
from lidwh.corpus.verifying.sheets import Line, excerpts, shards_by_content, shown_checksum
from lidwh.corpus.verifying.verdict_words import Wording
from lidwh.errors import LidwhError, listing
from lidwh.languages.labels import parse_label
from lidwh.warehouse import schemas
from lidwh.warehouse.database.sql_files import whole_view
from lidwh.warehouse.schemas import Row

log = logging.getLogger(__name__)

_NAMED_PROBLEMS = 30
_HOW_TO_WRITE = (
    "Write 1 or 0, yes or no, ? if you cannot tell, C, CC, CS, CB, WL or NL, or the true language."
)


def judge(corpus: CorpusScope, lines: Sequence[Line], replace: bool) -> int:
    """Store all the verdicts of a sheet that lidwh drew, or none. Return how many are new."""
    if not (filled := [line for line in lines if line.verdict]):
        raise LidwhError("The sheet has no verdict yet. Fill in its column verdict.")
    with corpus.database([]) as database:
        draws = database.rows(whole_view("internal.stored_draws"))
    matched, problems = _matched(corpus, filled, draws)
    stored = store_verdicts(corpus, read_verdicts(matched, problems), replace)
    if blank := len(lines) - len(filled):
        log.warning(
            f"{blank:,} rows are blank, and the next sheet has them again. A proof stops counting "
            "at the first blank, so write 0 for a wrong document, and ? if you cannot tell."
        )
    return stored


def _matched(
    corpus: CorpusScope, lines: Sequence[Line], draws: list[Row]
) -> tuple[list[tuple[Line, Row]], list[str]]:
    """A verdict is on the text in its row, whatever the id beside it says."""
    by_id = {(draw["sheet_id"], draw["language"]): draw for draw in draws if draw["shown"] is None}
    by_id |= {(x["sheet_id"], x["language"]): x for x in draws if x["shown"] is not None}
    classes = {draw["language"] for draw in draws}
    keys = [(line.id, _class_meant(line.language, classes)) for line in lines]
    named = (by_id.get(key) for key, line in zip(keys, lines, strict=True) if line.text.strip())
    _recall_texts(corpus, [draw for draw in named if draw and draw["shown"] is None])
    by_text = {(draw["shown"], draw["language"]): draw for draw in by_id.values()}
    matched, problems, moved = [], [], 0
    for line, key in zip(lines, keys, strict=True):
        draw, shown = by_id.get(key), shown_checksum(line.text) if line.text.strip() else None
        if shown is not None and (draw is None or draw["shown"] not in (None, shown)):
            if draw and (shown, key[1]) not in by_text:
                problems.append(
                    f"{line.title} has another text than was drawn. If a spreadsheet has garbled "
                    "the texts, delete their column"
                )
                continue
            moved += (draw := by_text.get((shown, key[1]))) is not None
        if draw is None:
            problems.append(
                f"No document {line.title} was drawn from {corpus.name} as {line.language!r}. "
                "Leave id and language as they were, or give --earlier for a sheet from elsewhere"
            )
        else:
            matched.append((line, draw))
    if moved and not problems:
        log.info(f"{moved:,} rows have a changed id, so they were matched by their text.")
    return matched, problems


def _class_meant(written: str, classes: set[str]) -> str:
    if written in classes:
        return written
    tag = parse_label(written)._replace(variety=None).tag
    return tag if tag in classes else language_of(tag)


def _recall_texts(corpus: CorpusScope, draws: list[Row]) -> None:
    """A draw of 0.2.0 does not remember what it showed. One whose shard is gone goes by its id."""
    present = shards_by_content(corpus) if draws else {}
    draws = [draw for draw in draws if draw["content"] in present]
    try:
        texts = excerpts(corpus, draws) if draws else []
    except LidwhError as error:
        log.warning(f"The sheet's texts cannot be checked, so its ids decide. {error}")
        return
    for draw, text in zip(draws, texts, strict=True):
        draw["shown"] = shown_checksum(text)


def read_verdicts(matched: Sequence[tuple[Line, Row]], problems: Sequence[str] = ()) -> list[Row]:
    """Turn lines, each with its document, into verdicts. It names every problem at once."""
    by_reader: dict[str, set[tuple[str, str]]] = {}
    for line, document in matched:
        by_reader.setdefault(line.reader, set()).add((line.verdict, document["language"]))
    wordings = {reader: Wording(verdicts) for reader, verdicts in by_reader.items()}
    rows, unclear, found = dict[tuple[object, ...], Row](), dict[str, list[str]](), list(problems)
    for line, document in matched:
        try:
            verdict = wordings[line.reader].read(line.verdict, document["language"])
        except LidwhError as error:
            unclear.setdefault(f"{listing([line.verdict])} {error}", []).append(
                line.id or line.text
            )
            continue
        row = (
            document | verdict._asdict() | {"verdict": line.verdict, "reader": line.reader or None}
        )
        first = rows.setdefault(_key(row), row)
        if _contradicts(first, row) or _contradicts(row, first):
            found.append(f"The sheet has two different verdicts on {line.title}")
    found += [f"The verdict {problem}: see {listing(ids)}" for problem, ids in unclear.items()]
    if found:
        rest = [f"… and {len(found) - _NAMED_PROBLEMS:,} more"] if found[_NAMED_PROBLEMS:] else []
        listed = "".join(f"\n  {problem}." for problem in [*found[:_NAMED_PROBLEMS], *rest])
        raise LidwhError(f"Nothing was stored.{listed}" + (f"\n{_HOW_TO_WRITE}" if unclear else ""))
    return list(rows.values())


def store_verdicts(corpus: CorpusScope, rows: list[Row], replace: bool) -> int:
    """Store those that are new. Only `replace` lets a reader contradict what they said before."""
    with corpus.folder.lock("verdicts"):
        with corpus.database([]) as database:
            stored = {_key(row): row for row in database.rows(whole_view("verdicts"))}
        changed = [row for row in rows if _contradicts(stored.get(_key(row), row), row)]
        if changed and not replace:
            raise LidwhError(
                f"Nothing was stored, since {len(changed):,} of the verdicts contradict stored "
                f"ones: {listing(row['sheet_id'] for row in changed)}. If they are another "
                "reader's, name that reader with --reader. If they are corrections, give "
                "--replace."
            )
        fresh = [x for x in rows if _key(x) not in stored or _adds_to(stored[_key(x)], x)]
        if fresh:
            corpus.folder.append("verdicts", fresh, schemas.VERDICTS, "judged_at")
    known = f" {len(rows) - len(fresh):,} were stored already." if len(fresh) < len(rows) else ""
    log.info(f"Stored {len(fresh):,} verdicts on {corpus.name}.{known}")
    said = {(*key[:-1], row["is_right"]) for key, row in stored.items()}
    said |= {(*_key(row)[:-1], row["is_right"]) for row in fresh}
    disputed = [
        row["sheet_id"]
        for row in fresh
        if row not in changed and {(*_key(row)[:-1], each) for each in (True, False)} <= said
    ]
    if disputed:
        log.info(
            f"Readers disagree on {listing(dict.fromkeys(disputed))}. The majority decides, and a "
            "tie counts as wrong. `lidwh corpus disputes` lists them, and `sample --only disputed` "
            "makes a sheet for another reader."
        )
    return len(fresh)


def store_verdict(corpus: CorpusScope, draw: Row, reader: str, word: str) -> None:
    """Store one reader's latest word on a drawn document. An empty one takes theirs back."""
    line = Line(draw["sheet_id"], draw["language"], word, reader=reader)
    taken_back = draw | {"verdict": "", "is_right": None, "reader": reader or None}
    with corpus.folder.lock("verdicts"):
        rows = read_verdicts([(line, draw)]) if word else [taken_back]
        corpus.folder.append("verdicts", rows, schemas.VERDICTS, "judged_at")


def _key(row: Row) -> tuple[str, int, str, str | None]:
    return row["id"], row["checksum"], row["language"], row["reader"]


def _contradicts(old: Row, new: Row) -> bool:
    """A reader who could not tell may make up their mind."""
    named = {old["true_language"], new["true_language"]} - {None}
    differs = old["is_right"] != new["is_right"] or (len(named) > 1 and not new["is_right"])
    return old["is_right"] is not None and differs


def _adds_to(old: Row, new: Row) -> bool:
    is_changed = _contradicts(old, new) or old["is_right"] != new["is_right"]
    return is_changed or bool(new["true_language"] and not old["true_language"])
