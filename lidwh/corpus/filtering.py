"""`corpus filter`: a folder for each language, from the stored answers."""

import json
import logging
import shutil
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import msgspec
import pyarrow as pa

from lidwh.corpus.policies import member_runs, own_run
from lidwh.corpus.runs import Corpus
from lidwh.corpus.shards import Shard, find_shards, is_url
from lidwh.corpus.splitting import UNFINISHED, Job, Split, split_shard
from lidwh.corpus.tasks import described, each_shard, local_workers
from lidwh.errors import LidwhError
from lidwh.exchange.outputs import outside_warehouses
from lidwh.ingest.runner import Progress
from lidwh.predictors.policy.file import read_policy
from lidwh.support.paths import as_typed
from lidwh.warehouse.files import atomic
from lidwh.warehouse.store import digest

log = logging.getLogger(__name__)


class _Marks:
    """Which shards of a job are done. They lie in the warehouse, so the output holds only data."""

    def __init__(self, corpus: Corpus, job: Job, settings: str) -> None:
        self._folder = corpus.stored.folder / "filters" / digest(str(job.out))
        roots, note = [job.out, *filter(None, [job.removed])], self._folder / "job"
        if not (note.is_file() and note.read_text() == settings):
            if used := [root for root in roots if root.is_file() or any(root.glob("*"))]:
                raise LidwhError(
                    f"{used[0]} holds other files than this policy wrote there. "
                    "Name a new or empty folder."
                )
            shutil.rmtree(self._folder, ignore_errors=True)
            self._folder.mkdir(parents=True)
            note.write_text(settings)

    def get(self, shard: Shard) -> Split | None:
        try:
            split = Split(**json.loads((self._folder / shard.shard_id).read_bytes()))
            is_whole = all(Path(file).stat().st_size == n for file, n in split.files.items())
        except (OSError, ValueError):
            return None
        return split if is_whole else None

    def set(self, shard: Shard, split: Split) -> None:
        with atomic(self._folder / shard.shard_id, durable=False) as scratch:
            scratch.write_text(json.dumps(split._asdict()))


def filter_corpus(
    corpus: Corpus,
    file: Path,
    out: Path,
    removed: Path | None,
    workers: int | None,
    progress: Progress | None,
) -> pa.Table:
    """Return how many documents of each language were kept and removed."""
    policy, own = read_policy(file), own_run(corpus, file)
    try:
        runs = member_runs(corpus, policy)
    except LidwhError:
        if own is None:
            raise
        runs = [own]
    job = Job(
        policy, runs == [own], outside_warehouses(out), removed and outside_warehouses(removed)
    )
    _check_places(corpus, job)
    if not policy.verified:
        log.warning(f"{file} is not verified: no verdicts on a corpus support its thresholds.")
    answers = list(map(corpus.answers, runs))
    ready = [shard for shard in corpus.shards if all(shard in each for each in answers)]
    failures = [f"{name}: it is not labelled." for name in _unlabelled(corpus, ready)]
    rules = msgspec.to_builtins(msgspec.structs.replace(policy, evidence={}))
    settings = digest(rules | {"models": [run["run_id"] for run in runs]}, str(job.removed))
    with corpus.stored.lock(f"filter-{digest(str(job.out))}"):
        marks = _Marks(corpus, job, settings)
        splits = {shard: split for shard in ready if (split := marks.get(shard))}
        missing, total = [x for x in ready if x not in splits], sum(x.bytes for x in ready)
        done = total - sum(shard.bytes for shard in missing)
        _clear_unfinished(job)
        try:
            with local_workers(missing, workers) as (pool, count):
                for shard, split in each_shard(
                    missing,
                    lambda x: pool.submit(split_shard, job, x, [each[x] for each in answers]),
                    count,
                    failures,
                ):
                    marks.set(shard, split)
                    splits[shard], done = split, done + shard.bytes
                    if progress:
                        progress(f"Filtering {corpus.name}, bytes", done, total)
        finally:
            _clear_unfinished(job)
    if failures:
        raise LidwhError(
            f"{len(splits):,} shards were filtered, and these were not:\n{described(failures)}\n"
            "After `lidwh ingest` on the corpus, the same command adds them."
        )
    return _counts(list(splits.values()))


def _unlabelled(corpus: Corpus, ready: Sequence[Shard]) -> set[str]:
    """With those that have come since the last ingest, which would be left out unnoticed."""
    _, present = find_shards(corpus.record["location"], corpus.record["text_field"])
    return {shard.name for shard in [*corpus.shards, *present]} - {shard.name for shard in ready}


def _check_places(corpus: Corpus, job: Job) -> None:
    places = {"--out": job.out} | ({"--removed": job.removed} if job.removed else {})
    root = corpus.record["root"].removeprefix("file://")
    for option, place in places.items():
        source = Path(as_typed(root)).resolve()
        is_one_file = corpus.record["location"] == f"{root}/{corpus.shards[0].name}"
        is_within = place == source if is_one_file else place.is_relative_to(source)
        if not is_url(root) and (is_within or source.is_relative_to(place)):
            raise LidwhError(f"{option} must lie apart from the corpus, which is at {root}.")
    if job.removed and (job.removed.is_relative_to(job.out) or job.out.is_relative_to(job.removed)):
        raise LidwhError("--removed must lie apart from --out.")


def _clear_unfinished(job: Job) -> None:
    for root in filter(None, (job.out, job.removed)):
        root.mkdir(parents=True, exist_ok=True)
        shutil.rmtree(root / UNFINISHED, ignore_errors=True)


def _counts(splits: Sequence[Split]) -> pa.Table:
    kept, removed = Counter[str](), Counter[str]()
    for split in splits:
        kept.update(split.kept)
        removed.update(split.removed)
    languages = sorted(kept | removed, key=lambda x: (-kept[x], -removed[x], x))
    columns = [languages, [kept[x] for x in languages], [removed[x] for x in languages]]
    return pa.table(
        columns,
        schema=pa.schema({"language": pa.string(), "kept": pa.int64(), "removed": pa.int64()}),
    )
