"""Brings in verdicts that were given before, on documents that lidwh did not draw."""

import logging
import zlib
from collections.abc import Sequence

import numpy as np

from lidwh.corpus.classes import LanguageClass, classes_named, classes_of
from lidwh.corpus.policy_files import Choice, build_policy
from lidwh.corpus.scope import CorpusScope
from lidwh.corpus.verifying.judging import read_verdicts, store_verdicts
from lidwh.corpus.verifying.plans import Plan, Planner
from lidwh.corpus.verifying.sampling import record_draws
from lidwh.corpus.verifying.sheets import Line, excerpts, give_sheet_ids, letters
from lidwh.corpus.verifying.survey import survey
from lidwh.errors import LidwhError, listing
from lidwh.warehouse.database.connection import Database
from lidwh.warehouse.database.sql_files import read_sql, whole_view
from lidwh.warehouse.records import CorpusRun, RunKind
from lidwh.warehouse.schemas import Row
from lidwh.warehouse.store import digest

log = logging.getLogger(__name__)

_OPENING_LETTERS = 30


def bring_in(
    corpus: CorpusScope, model: str | None, lines: Sequence[Line], is_random: bool, replace: bool
) -> int:
    """Store a foreign sheet's verdicts. If it `is_random`, its rows also count as a sample."""
    own = [run for run in corpus.current_runs if run.kind is RunKind.OWN_LABELS]
    run = own[0] if own and model is None else corpus.run(model)
    with corpus.folder.lock("sheets"), corpus.database([run]) as database:
        found = _documents(corpus, database, lines)
        classes = _classes(corpus, run, found, may_guess=bool(own or model))
        matched = [
            (line, document | {"language": each.name, "run_id": run.run_id, "was_judged": False})
            for (line, document), each in zip(found, classes, strict=True)
            if each
        ]
        drawn = database.rows(whole_view("internal.stored_draws"))
        give_sheet_ids([document for _, document in matched], drawn)
        if not (rows := read_verdicts([pair for pair in matched if pair[0].verdict])):
            raise LidwhError(f"No row with a verdict matches a document of {corpus.name}.")
        stored = store_verdicts(corpus, rows, replace)
        if is_random:
            by_name = {each.name: each for each in classes if each}
            _record_sample(Planner(corpus, database, run), matched, by_name, drawn)
        elif stored:  # So that a second reader can be sent them.
            unplanned = {"plan_id": "", "band": 0}
            record_draws(corpus, database, [], [row | unplanned for row in rows], {})
            log.info(
                "Nobody has to read these texts again, but their verdicts prove nothing by "
                "themselves. If the sheet is a random sample, store it with --random so that they "
                "count."
            )
    if missing := len(lines) - len(matched):
        log.warning(f"{missing:,} rows match no document of {corpus.name}, and were left out.")
    return stored


def _documents(
    corpus: CorpusScope, database: Database, lines: Sequence[Line]
) -> list[tuple[Line, Row]]:
    """A row is the document that has its very text, or else its id and its opening."""
    encoded = [line.text.encode(errors="replace") for line in lines]
    checksums = np.array(list(map(zlib.crc32, encoded)), np.uint32).view(np.int32).tolist()
    ids = [line.id for line in lines]
    by_text, by_id = dict[tuple[int, int], list[Row]](), dict[str, list[Row]]()
    for row in database.rows(read_sql("questions/corpus_find"), ids=ids, checksums=checksums):
        by_text.setdefault((row["checksum"], row["bytes"]), []).append(row)
        by_id.setdefault(row["id"], []).append(row)
    found, unsure = dict[int, list[Row]](), list[tuple[int, Row]]()
    for place, line in enumerate(lines):
        if same := by_text.get((checksums[place], len(encoded[place])), []) if line.text else []:
            found[place] = [row for row in same if row["id"] == line.id] or same
        elif line.text.strip():
            unsure += [(place, row) for row in by_id.get(line.id, [])]
        else:
            found[place] = by_id.get(line.id, [])
    texts = excerpts(corpus, [row for _, row in unsure]) if unsure else []
    for (place, row), text in zip(unsure, texts, strict=True):
        if letters(lines[place].text)[:_OPENING_LETTERS] in letters(text):
            found.setdefault(place, []).append(row)
    if other := [lines[place].id for place in dict(unsure) if place not in found]:
        raise LidwhError(f"Nothing was stored: {listing(other)} have other texts in {corpus.name}.")
    if shared := [
        lines[x].id for x, rows in found.items() if len({y["checksum"] for y in rows}) > 1
    ]:
        raise LidwhError(
            f"Several documents have the ids {listing(shared)}. Add a column named text to the "
            "sheet, to tell them apart."
        )
    taken, matched = set[int](), []
    for place, rows in sorted(found.items()):
        if rows:  # Each row of a copied text stands for another of its copies.
            row = next((each for each in rows if id(each) not in taken), rows[0])
            taken.add(id(row))
            matched.append((lines[place], row))
    return matched


def _classes(
    corpus: CorpusScope, run: CorpusRun, found: Sequence[tuple[Line, Row]], *, may_guess: bool
) -> list[LanguageClass | None]:
    """What each reader was asked about: the row's language, or else the document's label."""
    of_label = {label: each for each in classes_of(corpus, run) for label in each.labels}
    names = {line.language for line, _ in found}
    if "" in names and not may_guess:
        raise LidwhError(
            "The sheet does not say which language the readers were asked about. Give --language, "
            "or --model to use that model's labels."
        )
    named = {name: classes_named(corpus, run, [name]) for name in names if name}

    def meant(line: Line, label: str) -> LanguageClass | None:
        if not line.language:
            return of_label.get(label)
        classes = named[line.language]
        return next((each for each in classes if label in each.labels), classes[0])

    return [meant(line, document["raw_label"]) for line, document in found]


def _record_sample(
    planner: Planner,
    matched: Sequence[tuple[Line, Row]],
    classes: dict[str, LanguageClass],
    drawn: list[Row],
) -> None:
    corpus, run, samples = planner.corpus, planner.run, dict[str, list[tuple[Line, Row]]]()
    for line, document in matched:
        if document["raw_label"] in classes[document["language"]].labels:
            samples.setdefault(document["language"], []).append((line, document))
    plans, draws = [], []
    for name, pairs in samples.items():
        if not any(line.verdict for line, _ in pairs):
            continue
        while not pairs[-1][0].verdict:  # Those were never reached. Any other blank was skipped.
            pairs.pop()
        # Two readers' sheets of one sample, or a longer copy of it, must not count twice.
        known = {(x["content"], x["position"]) for x in drawn if x["plan_id"] == _id(run, name)}
        new = {(x["content"], x["position"]): x for _, x in pairs}
        # The sheet may have been sorted by its verdicts.
        own = [new[place] for place in sorted(new.keys() - known, key=digest)]
        if own:
            draws += [draw | {"plan_id": _id(run, name), "band": 0} for draw in own]
            given = classes[name]._asdict()
            given["language"] = given.pop("name")
            plans.append(Plan(plan_id=_id(run, name), kind="given", run_id=run.run_id, **given))
    if not plans:
        return
    applied = build_policy(corpus, run, [Choice(run, plan.own, "any") for plan in plans])
    shards = survey(corpus, applied, plans, [0] * len(plans)).shards
    record_draws(corpus, planner.database, plans, draws, shards)
    if late := [plan.language for plan in plans if planner.has_proof(plan.language)]:
        log.info(
            f"{listing(late)} had a plan before this sheet was stored. That plan's proof counts "
            "only the documents that it draws itself."
        )


def _id(run: CorpusRun, name: str) -> str:
    return digest(run.run_id, name, "given")
