"""`corpus filter`: a folder for each language, from the stored answers."""

import logging
import shlex
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

import msgspec
import pyarrow as pa

from lidwh.corpus.card import card_text, delivered, lost_proofs
from lidwh.corpus.destinations import Destination, LocalFolder, destination
from lidwh.corpus.known_answers import KnownAnswers
from lidwh.corpus.labelling import hash_shard
from lidwh.corpus.listing import list_shards
from lidwh.corpus.manifest import CARD, Entry, OutputFolder, Owner
from lidwh.corpus.policy_files import applied_policy, rules_digest
from lidwh.corpus.scope import CorpusScope
from lidwh.corpus.shards import Shard, ShardError, is_url, shards_of
from lidwh.corpus.splitting import BROKEN, KEPT, REMOVED, Sent, scratch_of, split_shard
from lidwh.corpus.tasks import Failures, ShardProgress, Workers, described, shard_workers
from lidwh.errors import LidwhError, described_error, listing
from lidwh.ingest.runner import Progress
from lidwh.support.paths import as_typed, storable
from lidwh.warehouse.answer_files import Answers
from lidwh.warehouse.records import RunKind
from lidwh.warehouse.store import digest
from lidwh.warehouse.upgrade import files_of_earlier_filter

log = logging.getLogger(__name__)

_COUNTS = pa.schema(
    {"language": pa.string(), "kept": pa.int64(), "removed": pa.int64(), "status": pa.string()}
)


class _UnlabelledError(LidwhError):
    """The policy's models have no answers for a shard as it is now."""


def filter_corpus(
    corpus: CorpusScope,
    file: Path,
    out: str,
    removed: str | None,
    workers: int | None,
    scheduler: str | None,
    progress: Progress | None,
) -> pa.Table:
    """Make the folders hold what a policy makes of the shards as they are now, and count that."""
    places = {KEPT: out} | ({REMOVED: removed} if removed else {})
    job = _Filter(corpus, file, {side: destination(x) for side, x in places.items()}, scheduler)
    with ExitStack() as locks:
        for place in sorted(map(str, job.places.values())):
            locks.enter_context(corpus.folder.store.lock(f"filter-{digest(place)}"))
        return job.run(workers, progress)


class _Filter:
    def __init__(
        self, corpus: CorpusScope, file: Path, places: dict[str, Destination], scheduler: str | None
    ) -> None:
        self._corpus, self.places, self._scheduler = corpus, places, scheduler
        self._policy, self._runs = self._applied = applied_policy(corpus, file)
        self._stored = [run for run in self._runs if run.kind is not RunKind.OWN_LABELS]
        self._known = KnownAnswers(corpus.folder, self._runs)
        self._shards = shards_of(list_shards(corpus.record))
        _check_places(corpus, self._shards, places)

    def run(self, worker_count: int | None, progress: Progress | None) -> pa.Table:
        with _naming(self.places[KEPT]):
            folders = {side: self._open(side) for side in self.places}
        pending = [
            shard
            for shard in self._shards
            if not all(x.has_whole(shard.name, self._made_from(shard)) for x in folders.values())
        ]
        failures: Failures = {}
        try:
            with (
                ExitStack() as stack,
                shard_workers(pending, worker_count, self._scheduler) as workers,
            ):
                answers = self._answers(pending, workers, failures)
                if len(failures) < len(self._shards):  # Else the folders stay as they are.
                    for side, folder in folders.items():
                        folder.begin(self._owner(side))
                        stack.callback(folder.finish)
                    folders[KEPT].withdraw_card()
                    self._withdraw(folders.values(), pending)
                    self._write(folders, answers, workers, failures, progress)
            if not failures:
                return self._account(folders[KEPT])
        except (OSError, pa.ArrowException) as error:
            raise LidwhError(
                f"The filter stopped: {described_error(error)}\nIf it was writing, check the disk "
                "space and the permissions, and run the same command again to resume. If it was "
                "reading, run `lidwh check`."
            ) from error
        raise self._incomplete(failures)

    def _account(self, folder: OutputFolder) -> pa.Table:
        """Write the data card, and say what is not verified."""
        entries = list(folder.entries.values())
        classes = delivered(self._policy, entries)
        named = [each for each in classes if each.name != BROKEN]
        if not folder.write_card(card_text(self._corpus, self._applied, entries, named)):
            log.warning(
                f"{folder.place}/{CARD} is yours or was edited, so it is not brought up to date."
            )
        if lost := lost_proofs(self._policy, named):
            log.warning(lost)
        elif unverified := [each.name for each in named if each.status == "unverified"]:
            log.warning(
                f"These are not verified, so their purity is unknown: {listing(unverified)}."
            )
        rows = [(x.name, x.tally.kept, x.tally.removed, x.status) for x in classes]
        return pa.Table.from_pylist(
            [dict(zip(_COUNTS.names, x, strict=True)) for x in rows], _COUNTS
        )

    def _owner(self, side: str) -> Owner:
        return Owner(
            corpus=self._corpus.name,
            place=digest(self._corpus.record.location),
            policy=rules_digest(*self._applied),
            side=side,
        )

    def _made_from(self, shard: Shard) -> str:
        return digest(shard.shard_id, [run.run_id for run in self._runs])

    def _open(self, side: str) -> OutputFolder:
        folder = OutputFolder(self.places[side])
        if folder.is_used and not (
            self._owns(folder, side) if folder.owner else self._adopt(folder)
        ):
            raise LidwhError(
                f"{folder.place} holds other files than this policy wrote there for "
                f"{self._corpus.name}. Name a new or empty folder."
            )
        folder.require_unedited()
        return folder

    def _owns(self, folder: OutputFolder, side: str) -> bool:
        """Another warehouse's corpus may have the same name. One that moved has the same texts."""
        assert folder.owner is not None
        files = self._known.by_shard_id(self._runs[0]).values()
        contents = {entry.content for entry in folder.entries.values()}
        has_moved = contents <= set(map(self._known.hash_of, files))
        moved = msgspec.structs.replace(self._owner(side), place=folder.owner.place)
        return folder.owner == (moved if has_moved else self._owner(side))

    def _adopt(self, folder: OutputFolder) -> bool:
        """Take over the files that the warehouse, and no manifest, lists for this very job."""
        kept, place = self.places[KEPT], folder.place
        if not (isinstance(kept, LocalFolder) and isinstance(place, LocalFolder)):
            return False
        rules = msgspec.to_builtins(msgspec.structs.replace(self._policy, evidence={}))
        rules |= {"models": [run.run_id for run in self._runs]}
        job = digest(rules, str(self.places.get(REMOVED)))
        for file in files_of_earlier_filter(self._corpus.folder.path, kept.path, job):
            if file.is_relative_to(place.path):
                language, _, name = storable(str(file.relative_to(place.path))).partition("/")
                entry = folder.entries.setdefault(name, Entry(shard=name))
                entry.files[language] = folder.describe(str(file.relative_to(place.path)))
        return bool(folder.entries)

    def _answers(
        self, shards: Sequence[Shard], workers: Workers, failures: Failures
    ) -> dict[Shard, list[Answers]]:
        """Each model's file for each shard. A renamed or touched shard is known by its texts."""
        by_id = [self._known.by_shard_id(run) for run in self._stored]
        found = {
            shard: [files[shard.shard_id] for files in by_id]
            for shard in shards
            if all(shard.shard_id in files for files in by_id)
        }
        likely = self._known.likely_known([x for x in shards if x not in found], workers, failures)
        for shard, content in workers.each_shard(
            hash_shard, likely, failures, tolerated=ShardError
        ):
            if all(files := [self._known.by_content(run, content) for run in self._stored]):
                found[shard] = [each[0] for each in files]
        earlier = {shard.name for run in self._stored[:1] for shard in self._corpus.answers(run)}
        for shard in set(shards) - found.keys() - failures.keys():
            has_changed = shard.name in earlier and shard.shard_id not in by_id[0]
            cause = (
                "it has changed since it was labelled." if has_changed else "it is not labelled."
            )
            failures[shard] = _UnlabelledError(cause)
        return found

    def _withdraw(self, folders: Iterable[OutputFolder], pending: Sequence[Shard]) -> None:
        """No document outlives its shard, even if the rest of the job is never done."""
        present, gone = {shard.name for shard in self._shards}, set[str]()
        for folder in folders:
            gone |= folder.entries.keys() - present
            folder.withdraw([*gone, *(shard.name for shard in pending)])
        if gone := gone | {shard.name for shard in self._corpus.shards} - present:
            log.info(
                "These shards were removed or renamed, so the output drops their files: "
                f"{listing(sorted(gone))}."
            )

    def _write(
        self,
        folders: dict[str, OutputFolder],
        answers: dict[Shard, list[Answers]],
        workers: Workers,
        failures: Failures,
        progress: Progress | None,
    ) -> None:
        def sent(file: Answers) -> Sent:
            content = file.path.read_bytes() if self._scheduler else file.path
            return Sent(content, file.documents, self._known.hash_of(file))

        def task(shard: Shard) -> list[object]:
            stored = dict(
                zip((x.run_id for x in self._stored), map(sent, answers[shard]), strict=True)
            )
            return [self._policy, shard, [stored.get(x.run_id) for x in self._runs], self.places]

        every = [shard for shard in self._shards if shard not in failures]
        notes = {shard: self.places[KEPT].local_path(scratch_of(shard)) for shard in answers}
        bar = ShardProgress(
            progress, f"Filtering {self._corpus.name}, bytes", every, answers, notes
        )
        for shard, split in workers.each_shard(
            split_shard, answers, failures, task, tolerated=ShardError, bar=bar
        ):
            for side, folder in folders.items():
                entry = Entry(
                    shard=shard.name,
                    made_from=self._made_from(shard),
                    content=split.content,
                    has_documents=bool(split.classes.keys() - {BROKEN}),
                    classes=split.classes,
                    files=split.files[side],
                )
                folder.publish(entry, split.scratch)

    def _incomplete(self, failures: Failures) -> LidwhError:
        advice = []
        if any(isinstance(error, _UnlabelledError) for error in failures.values()):
            command = ["lidwh", *self._corpus.folder.store.options(), "ingest"]
            command += [word for x in self._stored for word in ("--model", x.spec or x.model)]
            command += ["--corpus", self._corpus.name]
            advice.append(f"To label them, or learn why they cannot be: {shlex.join(command)}")
        if any(isinstance(error, ShardError) for error in failures.values()):
            advice.append("Mend a shard that cannot be read, or move it out of the corpus.")
        return LidwhError(
            f"{len(self._shards) - len(failures):,} shards were filtered, and these were not:\n"
            + "\n".join([described(failures), *advice])
        )


@contextmanager
def _naming(place: Destination) -> Iterator[None]:
    try:
        yield
    except LidwhError:
        raise
    except Exception as error:  # Each file system has errors of its own.
        raise LidwhError(f"Cannot use {place}: {described_error(error)}") from error


def _check_places(
    corpus: CorpusScope, shards: Sequence[Shard], places: dict[str, Destination]
) -> None:
    """The next ingest must not take the output for shards, even through a linked folder."""

    def overlap(one: object, other: object) -> bool:
        return f"{one}/".startswith(f"{other}/") or f"{other}/".startswith(f"{one}/")

    root, options = shards[0].root, dict(zip(["--out", "--removed"], places.values(), strict=False))
    if REMOVED in places and overlap(*places.values()):
        raise LidwhError(
            "--removed and --out must be separate folders, with neither inside the other."
        )
    # A file or a list of shards takes in nothing that lies beside it.
    location = corpus.record.location
    is_one_file = Path(as_typed(location)).is_file() or shards[0].address == location
    if is_url(root):
        for option, place in options.items():
            if overlap(root, place) and not is_one_file:
                raise LidwhError(f"{option} must not overlap the corpus, which is at {root}.")
        return
    names = {Path(as_typed(shard.name)).parent for shard in shards}
    folders = {Path(as_typed(root), x).resolve() for name in names for x in (name, *name.parents)}
    local = {x: place.path for x, place in options.items() if isinstance(place, LocalFolder)}
    for option, path in local.items():
        for folder in sorted(folders):
            if folder.is_relative_to(path) or (path.is_relative_to(folder) and not is_one_file):
                raise LidwhError(f"{option} must not overlap the corpus, which is at {folder}.")
