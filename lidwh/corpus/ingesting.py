"""`ingest --corpus`: each model on each shard whose texts it has not labelled yet."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from lidwh.corpus.documents import require_fields
from lidwh.corpus.doubts import doubt_own_labels
from lidwh.corpus.listing import list_shards, stored_location
from lidwh.corpus.runner import CorpusOutcome, label_corpus
from lidwh.corpus.scope import CorpusScope
from lidwh.corpus.shards import SourceError, is_url, shards_of
from lidwh.corpus.tasks import Workers
from lidwh.corpus.updating import CorpusUpdate
from lidwh.errors import LidwhError
from lidwh.ingest.job import IngestError, cause, choose_models, make_ready
from lidwh.ingest.model_names import runnable_models
from lidwh.ingest.runner import Runner
from lidwh.predictors.policy.file import OWN_LABELS
from lidwh.predictors.spec import split_alias
from lidwh.support.in_memory import InMemory, Named
from lidwh.support.paths import exists, finds_files, has_wildcard
from lidwh.warehouse.corpora import CorpusFolder, find_corpus
from lidwh.warehouse.records import Corpus
from lidwh.warehouse.store import Store

log = logging.getLogger(__name__)


class CorpusOptions(NamedTuple):
    """What the user says of a corpus, by the fields of its record. None leaves one as it is."""

    text_field: str | None = None
    id_field: str | None = None
    url_field: str | None = None
    label_field: str | None = None
    score_field: str | None = None
    base: str | None = None
    sampled_shards: int | None = None  # 0 takes all.
    sample_seed: int | None = None


def ingest_corpora(
    runner: Runner,
    model_names: Sequence[Named],
    corpora: Sequence[Named],
    preprocess: str | None,
    options: CorpusOptions,
) -> list[CorpusOutcome]:
    """Label each corpus with each model. If some fail, `IngestError` holds the others' outcomes."""
    models, failures = choose_models(runnable_models(runner.store, model_names), preprocess)
    if paid := [model.title for model in models if model.is_paid]:
        raise LidwhError(f"{paid[0]} charges for each text, so lidwh does not run it on a corpus.")
    if any(model.title == OWN_LABELS for model in models):
        raise LidwhError(
            f"The name {OWN_LABELS} is reserved for the corpus's own labels. Give your model "
            "another name."
        )
    finished = []
    with runner.ready_for(models[0]):
        make_ready(runner.store)
        places = [_named(runner.store, text) for text in corpora]
        if len({folder.name for folder, _ in places}) < len({(x.name, y) for x, y in places}):
            raise LidwhError("Two corpora have one name. Give each its own, as NAME=PLACE.")
        for folder, location in places:
            with folder.lock("shards"):
                update = CorpusUpdate(folder, _as_it_is_now(folder, location, options))
                if update.runs:
                    with runner.executor(models[0]) as executor:
                        update.reuse_answers(Workers(*executor))
                for model in models:
                    try:
                        finished += label_corpus(runner, update, model, failures)
                    except SourceError as error:
                        raise IngestError([*failures, str(error)], finished) from error
                    except Exception as error:  # The other models still run.
                        log.debug("The run failed.", exc_info=True)
                        failures.append(f"{model.title} failed on {folder.name}: {cause(error)}")
                update.finish()
            if any(each.corpus == folder.name and each.inferred for each in finished):
                doubt_own_labels(CorpusScope(runner.store, folder.name))
    if failures:
        raise IngestError(list(dict.fromkeys(failures)), finished)
    return finished


def _named(store: Store, text: Named) -> tuple[CorpusFolder, str]:
    """Read `[NAME=]LOCATION`, or the name of a stored corpus."""
    if isinstance(text, InMemory):
        raise LidwhError(f"A corpus must be files, but {text} is in memory. Give it as a dataset.")
    alias, target = split_alias(text)
    if not (is_url(target) or finds_files(target)):
        if alias or "/" in target:
            raise LidwhError(f"There is no folder or file at {target}.")
        folder, record = find_corpus(store, target)
        return folder, record.location
    location = stored_location(target)
    parts = reversed(PurePosixPath(location).parts)
    last = next(part for part in parts if exists(location) or not has_wildcard(part))
    folder = CorpusFolder(store, alias or last.split(".")[0] or last)
    if not alias and (stored := folder.record()) and stored.location != location:
        if target == folder.name:
            return folder, stored.location
        raise LidwhError(
            f"The corpus {folder.name} is at {stored.location}. Name this one as NAME={target}, "
            f"or as {folder.name}={target} if it has moved."
        )
    return folder, location


def _as_it_is_now(folder: CorpusFolder, location: str, options: CorpusOptions) -> Corpus:
    """An option holds until it is given anew."""
    stored = folder.record() or Corpus(corpus=folder.name, location=location, root=location)
    given: dict[str, Any] = {x: y for x, y in options._asdict().items() if y is not None}
    if options.base or location != stored.location:
        given["base"] = options.base and stored_location(options.base)
    corpus = list_shards(replace(stored, location=location, **given))
    if corpus.fields != stored.fields:
        require_fields(shards_of(corpus)[0])
    return corpus
