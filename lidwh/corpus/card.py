"""The data card of a filter's output: a README that the Hugging Face hub can load.

It holds no text, no local path and no reader's name.
"""

import json
import math
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from lidwh.corpus.classes import language_of
from lidwh.corpus.manifest import Entry, Tally
from lidwh.corpus.policy_files import texts_digest
from lidwh.corpus.scanning import Applied
from lidwh.corpus.scope import CorpusScope
from lidwh.corpus.shards import JSON_LINES, WET, format_of
from lidwh.corpus.splitting import folder_name
from lidwh.corpus.triage import stored_triage
from lidwh.exchange.privacy import without_folders
from lidwh.exchange.writers import escape_markdown
from lidwh.languages import iso
from lidwh.predictors.policy.file import Policy, least_of
from lidwh.predictors.policy.sorting import Sorter
from lidwh.version import VERSION
from lidwh.warehouse.database.sql_files import read_sql
from lidwh.warehouse.schemas import Row

_MOST_DRIFTED = 5
_NOTABLE_SHARE = 0.02  # Of a class, for triage's intruder to be named.


class Delivered(NamedTuple):
    """What a folder holds of one class, and what is known of it."""

    name: str
    tally: Tally
    claim: Row  # The policy's evidence, which may be about another corpus.
    status: str


def delivered(policy: Policy, entries: Sequence[Entry]) -> list[Delivered]:
    """Each class, largest first. A proof holds only for the very texts that it was made on."""
    tallies: dict[str, Tally] = {}
    for entry in entries:
        for name, tally in entry.classes.items():
            tallies[name] = tallies.get(name, Tally()) + tally
    here = texts_digest(entry.content for entry in entries if entry.has_documents)
    claims, found = policy.evidence.get("languages", {}), []
    for name, tally in tallies.items():
        claim = claims.get(name, {})
        is_same = policy.evidence.get("shards") == here and claim.get("documents") == tally.kept
        status = "verified" if is_same and claim.get("status") == "verified" else "unverified"
        found.append(Delivered(name, tally, claim, status if tally.kept else "dropped"))
    return sorted(found, key=lambda x: (-x.tally.kept, -x.tally.removed, x.name))


def lost_proofs(policy: Policy, classes: Sequence[Delivered]) -> str | None:
    """Say which proofs do not carry over to this corpus, and where it differs most."""
    lost = [x for x in classes if x.claim.get("status") == "verified" and x.status == "unverified"]
    if not lost:
        return None
    if "shards" not in policy.evidence:
        return (
            "The policy does not say which texts it was verified on, so it is unverified here. "
            "Write it again with `lidwh corpus policy`, which tests the stored verdicts."
        )
    now = sum(each.tally.documents for each in classes if each.name != "und")
    then = sum(x.get("class_documents") or 0 for x in policy.evidence["languages"].values())
    drifts = sorted((_drift(each, then, now) for each in lost), reverse=True)
    return "\n".join(
        [
            "The policy was verified on other texts, and its proof does not carry over, so these "
            "classes are unverified here. To estimate their purity, draw a sample with `lidwh "
            "corpus sample --policy`.",
            "Those that have drifted most:",
            *(f"  {line}" for _, line in drifts[:_MOST_DRIFTED]),
        ]
    )


def _drift(own: Delivered, then: int, now: int) -> tuple[float, str]:
    claim, tally = own.claim, own.tally
    shares = claim["class_documents"] / then, tally.documents / now
    pairs = {
        "share of the corpus": shares,
        "share kept": (claim["kept_share"], tally.kept / tally.documents),
    }
    if tally.scored and claim["score_mean"] is not None:
        pairs["mean score"] = claim["score_mean"], tally.score_sum / tally.scored
    changes = (abs(new - old) / (max(abs(old), abs(new)) or 1) for old, new in pairs.values())
    told = ", ".join(f"{what} from {old:.3g} to {new:.3g}" for what, (old, new) in pairs.items())
    return math.hypot(*changes), f"{own.name}: {told}"


def card_text(
    corpus: CorpusScope, applied: Applied, entries: Sequence[Entry], classes: Sequence[Delivered]
) -> str:
    """The README, with a configuration for each class and one for all."""
    kept = sorted((each for each in classes if each.tally.kept), key=lambda each: each.name)
    with corpus.database([]) as database:
        readings = {x["language"]: x for x in database.rows(read_sql("questions/corpus_readings"))}
    triaged = stored_triage(corpus, applied.runs[0])
    suspects = {row["language"]: row for row in triaged.to_pylist()} if triaged else {}
    header = ["Class", "Language", "Documents", "Bytes", "Rule", "Status", "Proved purity"]
    rows = [[*header, "Verdicts", "Suspected intruders"]]
    rules = _rules(corpus, applied)
    for name, tally, claim, status in kept:
        read, language = readings.get(name, {}), language_of(name)
        rows.append(
            [
                *(name, iso.name_of(language) if iso.is_current_code(language) else ""),
                *(f"{tally.kept:,}", f"{tally.kept_bytes:,}"),
                rules.get(name, "")
                + (", by FineWeb2's rule" if claim.get("rule") == "fineweb2" else ""),
                *(
                    status,
                    f"at least {math.floor(claim['low'] * 1000 + 1e-6) / 1000:g}"
                    if status == "verified"
                    else "",
                ),
                *(f"{read.get('texts', 0):,}", _intruders(suspects.get(name), read.get("named"))),
            ]
        )
    table = [f"| {' | '.join(escape_markdown(' '.join(x.split())) for x in row)} |" for row in rows]
    table.insert(1, "|---|---|---:|---:|---|---|---|---:|---|")
    documents, verified = sum(x.tally.kept for x in kept), sum(x.status == "verified" for x in kept)
    paragraphs = [
        _front_matter(kept, entries),
        f"# {escape_markdown(corpus.name)}, by language",
        f"lidwh {VERSION} kept {documents:,} of {sum(x.tally.documents for x in classes):,} "
        f"documents, in {len(kept):,} classes, of which {verified:,} are verified. A class is a "
        "language and, where that is told apart, its script. Each has a folder.",
        "\n".join(table),
        "A verified class has at least its proved purity: that share of its documents is in its "
        "language, by people's verdicts on a random sample. Each such claim is wrong at most one "
        "time in 20. Nothing is proved of an unverified class.",
        "Suspected intruders are the other languages that readers named, or that a sample of the "
        "class resembled before it was filtered."
        + (
            ""
            if triaged
            else " No `lidwh corpus triage` had been run, so only the named ones are listed."
        ),
    ]
    if lost_proofs(applied.policy, classes):
        paragraphs.append("The rules were verified on other texts, which proves nothing of these.")
    if applied.policy.conditions:
        fields = sorted({each.partition("=")[0] for each in applied.policy.conditions})
        paragraphs.append(
            escape_markdown(f"Some documents were dropped by {' and '.join(fields)}.")
        )
    return "\n\n".join(paragraphs) + "\n"


def _rules(corpus: CorpusScope, applied: Applied) -> dict[str, str]:
    """Each class's rule in words."""
    (policy, runs), sorter = applied, Sorter(applied.policy)
    models = [without_folders(run.model) for run in runs]

    def told(model: int, least: float, ranking: Iterable[int] = ()) -> str:
        labeller = (
            f"the {policy.combine} of {', '.join(models)}" if policy.combine else models[model]
        )
        if least == least_of("any"):
            return f"all that {labeller} gives it"
        by = " and ".join(models[each] for each in ranking)
        rank = f"a mean support from {by}" if by else "a score"
        return f"what {labeller} gives it with {rank} of at least {least:g}"

    labels = corpus.meanings(runs[0])
    kinds = (sorter.kind(0, labels[x].tag if policy.combine else x) for x in labels)
    found = {x.name: told(0, x.least) for x in kinds if x.name and x.least < least_of(None)}
    for name, rule in policy.classes.items():
        found[name] = told(rule.model, least_of(rule.threshold), (x.model for x in rule.ranking))
    return found


def _intruders(suspect: Row | None, named: list[str] | None) -> str:
    found = dict.fromkeys(named or [], "named by readers")
    if suspect and (suspect["intruder_share"] or 0) >= _NOTABLE_SHARE:
        found[suspect["intruder"]] = f"{suspect['intruder_share']:.0%}"
    return ", ".join(f"{name} ({why})" for name, why in found.items())


def _front_matter(kept: Sequence[Delivered], entries: Sequence[Entry]) -> str:
    """The hub loads one format at a time, and no WET. JSON's quoting is also YAML's."""
    endings: dict[str, set[str]] = {}
    formats = {format_of(entry.shard) or JSON_LINES for entry in entries if entry.files}
    for entry in entries:
        for folder in entry.files:
            endings.setdefault(folder, set()).add(PurePosixPath(entry.shard).suffix)
    languages = sorted(filter(iso.is_current_code, {language_of(each.name) for each in kept}))
    lines = ["---", f"language: {json.dumps(languages)}"]
    if len(formats) == 1 and WET not in formats:
        folders = [folder_name(each.name) for each in kept]
        patterns = {x: [f"{x}/**/*{ending}" for ending in sorted(endings[x])] for x in folders}
        every = [pattern for own in patterns.values() for pattern in own]
        lines += ["configs:", "- config_name: default", f"  data_files: {_train(every)}"]
        for folder in sorted(patterns.keys() - {"default"}):
            lines += [
                f"- config_name: {json.dumps(folder)}",
                f"  data_files: {_train(patterns[folder])}",
            ]
    return "\n".join([*lines, "---"])


def _train(patterns: list[str]) -> str:
    return json.dumps([{"split": "train", "path": patterns}], ensure_ascii=False)
