"""The steps of a build, in their order."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pyarrow as pa

from lidwh.curation.agreement import disputed_rows
from lidwh.curation.characters import measure
from lidwh.curation.columns import with_columns
from lidwh.curation.encoders import Encoder
from lidwh.curation.fragments import strip_fragments
from lidwh.curation.merge import merged
from lidwh.curation.recipe import WHOLE, Action, Recipe
from lidwh.curation.split import cut_edition, split_sentences
from lidwh.curation.workspace import Workspace
from lidwh.warehouse.records import Dataset
from lidwh.warehouse.store import Store

log = logging.getLogger(__name__)

_CUT_ROWS = 512


@dataclass(frozen=True, kw_only=True)
class Build:
    """A recipe, with everything that it names found and checked."""

    store: Store
    recipe: Recipe
    sources: list[Dataset]
    training: list[Dataset]
    other_columns: dict[str, str]
    encoders: dict[str, Encoder]  # By name.
    runs: list[str]
    memory_mb: int

    @property
    def has_editions(self) -> bool:
        """Whether it makes any edition but that of whole texts."""
        return set(self.recipe.split.editions) != {WHOLE}

    @property
    def is_cut(self) -> bool:
        """Whether a source's row can become several, which then are one group."""
        return self.recipe.split.sentences or self.has_editions

    @property
    def has_groups(self) -> bool:
        """Whether some of its rows belong together."""
        return self.is_cut or any(source.group_column for source in self.sources)


def run_steps(build: Build, work: Workspace) -> None:
    """Run the steps that the recipe asks for, in their fixed order."""
    recipe = build.recipe
    # Editions are cut late: junk, a wrong label and a leak all show in a sentence, not in a word.
    steps = [
        ("merge", _merge, True),
        ("split", None, recipe.split.sentences),  # The rows were split as they were read.
        ("clean", _clean, recipe.clean.enabled),
        ("deduplicate", _deduplicate, recipe.deduplicate.enabled or build.training),
        ("semhash", _semhash, recipe.semhash.enabled),
        ("audit", _audit, recipe.audit.enabled),
        ("agreement", _agreement, build.runs),
        ("editions", _editions, build.has_editions),
        ("sample", _sample, recipe.sample.min_per_language > 1 or recipe.sample.max_per_language),
    ]
    for name, step, is_wanted in steps:
        if is_wanted:
            log.info(f"Step: {name}")
            if step:
                step(build, work)
            work.finish(name)


def _read(
    build: Build, datasets: Sequence[Dataset], others: Sequence[str] = ()
) -> Iterator[pa.RecordBatch]:
    clean = build.recipe.clean
    for batch in merged(build.store, datasets, others):
        if build.recipe.split.sentences:
            batch = split_sentences(batch)
        nothing = pa.nulls(len(batch), pa.string())
        whole = pa.repeat(WHOLE, len(batch))
        # Every row has every column, whichever steps fill them in.
        empty = dict.fromkeys(["unstripped", "most_of", "piece_script"], nothing)
        parents = pa.nulls(len(batch), pa.int64())
        batch = with_columns(batch, empty | {"edition": whole, "parent_id": parents})
        yield strip_fragments(batch) if clean.enabled and clean.strip else batch


def _flagged(reason: str, action: Action) -> list[str]:
    return [reason] if action == "flag" else []


def _merge(build: Build, work: Workspace) -> None:
    work.add_rows(map(measure, _read(build, build.sources, list(build.other_columns))))
    work.judge("merge", "unlabelled")
    work.run("scripts")


def _clean(build: Build, work: Workspace) -> None:
    options = build.recipe.clean
    work.run("code_patterns")
    work.judge(
        "clean", "junk", min_letters=options.min_letters, min_letter_share=options.min_letter_share
    )
    only_flag = _flagged("script_mismatch", options.script_mismatch)
    work.judge("clean", "script_mismatches", only_flag)


def _deduplicate(build: Build, work: Workspace) -> None:
    if build.training:
        _drop_training_texts(build, work)
    _drop_equal_texts(build, work, "deduplicate")


def _drop_training_texts(build: Build, work: Workspace) -> None:
    from lidwh.languages.letters import NO_LETTERS, letter_keys

    def keyed(name: str, batch: pa.RecordBatch) -> pa.RecordBatch:
        keys = [letter_keys(batch[each]) for each in ("text", "unstripped")]
        return pa.record_batch([batch[name], *keys], [name, "key", "unstripped_key"])

    # Split and stripped like the sources, or a shared text would no longer be equal.
    work.write("training_letters", (keyed("source", x) for x in _read(build, build.training)))
    work.write("kept_letters", (keyed("row_id", x) for x in work.stream("every_text")))
    work.judge("deduplicate", "training_overlap", no_letters=NO_LETTERS)


def _drop_equal_texts(build: Build, work: Workspace, step: str) -> None:
    options = build.recipe.deduplicate
    if options.enabled:
        work.run("equal_texts")
        work.judge(step, "conflicts", _flagged("label_conflict", options.conflicts))
        work.run("joint_labels")
        work.judge(step, "duplicates")
        work.connection.execute("drop table equal_texts")


def _semhash(build: Build, work: Workspace) -> None:
    from lidwh.curation.similarity import judge_similarity

    options = build.recipe.semhash
    encoder = build.encoders[options.encoder]
    languages = work.groups("rows_by_language")
    work.judge_rows("semhash", (judge_similarity(rows, encoder, options) for rows in languages))


def _audit(build: Build, work: Workspace) -> None:
    from lidwh.curation.audit import ROWS_A_PART, judge_labels

    options, seed = build.recipe.audit, build.recipe.seed
    encoder = build.encoders[options.encoder] if options.encoder else None
    parts = work.groups("audit_parts", rows_a_part=ROWS_A_PART, seed=seed)
    verdicts = (judge_labels(rows, options, seed, encoder) for rows in parts)
    work.judge_rows("audit", verdicts, _flagged("suspect_label", options.suspects))


def _agreement(build: Build, work: Workspace) -> None:
    work.write("disputed_rows", disputed_rows(build.store, build.runs, build.memory_mb))
    only_flag = _flagged("models_dispute", build.recipe.agreement.suspects)
    work.judge("agreement", "disputes", only_flag)


def _editions(build: Build, work: Workspace) -> None:
    editions = build.recipe.split.editions

    def pieces() -> Iterator[pa.RecordBatch]:
        for edition in dict.fromkeys(name for name in editions if name != WHOLE):
            for batch in work.stream("rows_to_cut"):
                for start in range(0, len(batch), _CUT_ROWS):
                    cut = cut_edition(batch.slice(start, _CUT_ROWS), edition)
                    # A piece keeps its text's script, which its own is compared with.
                    scripts = {"written_script": cut["written_script"]}
                    cut = measure(cut)
                    yield with_columns(cut, scripts | {"piece_script": cut["written_script"]})

    work.add_rows(pieces())
    work.run("inherit_flags")
    min_letters = build.recipe.clean.min_letters
    work.judge("editions", "poor_pieces", keep_whole=WHOLE in editions, min_letters=min_letters)
    _drop_equal_texts(build, work, "editions")


def _sample(build: Build, work: Workspace) -> None:
    options = build.recipe.sample
    work.judge(
        "sample",
        "unsampled",
        seed=build.recipe.seed,
        least=options.min_per_language,
        most=options.max_per_language,
    )
