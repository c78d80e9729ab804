"""From what the user typed after --model to a model that is ready to load."""

import hashlib
import sys
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from lidwh.errors import LidwhError, listing
from lidwh.predictors.adapters import custom
from lidwh.predictors.info import ModelInfo, Parallelism
from lidwh.predictors.model import Model
from lidwh.predictors.preprocess import parse_steps
from lidwh.predictors.registry import FASTTEXT, LLM, MODELS, POLICY, TRANSFORMER, find_model
from lidwh.predictors.spec import format_options, parse_options, parse_spec
from lidwh.predictors.weights import HubWeights, local_copy
from lidwh.support.hub import Repository
from lidwh.support.in_memory import IN_PYTHON, InMemory, Named

if TYPE_CHECKING:
    from lidwh.predictors.policy.file import Policy


def choose_model(text: Named, preprocess: str | None = None) -> Model:
    """Check a model's name and options, and fetch its weights."""
    if isinstance(text, InMemory):
        return _in_memory(text, preprocess)
    alias, target, options = parse_spec(text)
    steps = options.pop("preprocess", preprocess)
    where: dict[str, str] = {
        name: options[name] for name in ("file", "revision") if name in options
    }
    with redirect_stdout(sys.stderr):  # The user's own module may print as it loads.
        model = _locate(alias, target, options)
    # A licence changes no answer, so it is no part of the model's name or of a run's identity.
    can_be_stated = model.info.licence == "unknown" and "licence" not in model.info.options
    if licence := options.pop("licence", "") if can_be_stated else "":
        where["licence"] = licence
    if "lines" not in model.info.options and (by_lines := options.pop("lines", None)):
        if model.is_paid:
            raise LidwhError("+lines would pay for each line, and could not resume among them.")
        model = replace(model, by_lines=by_lines.lower() != "false")
    if "languages" in options and "languages" not in model.info.options:
        able = ", ".join(info.name for info in MODELS if info.label_list)
        raise LidwhError(
            f"it cannot be held to some languages. These can, like any fastText or "
            f"transformers model: {able}."
        )
    model = replace(
        model,
        options=parse_options(model.info, options),
        preprocessing=model.info.preprocessing if steps is None else parse_steps(steps),
    )
    located = f"{model.target if model.is_local else target}{format_options(where)}{model.suffix}"
    # A key is never stored, and an LLM costs money, so these run only when they are named in full.
    if model.named_options.items() >= model.options.items() and not model.is_paid:
        model = replace(model, spec=f"{alias}={located}" if alias else located)
    if model.info is LLM:
        model = replace(model, weights=_llm_identity(model))
    elif model.info.predictor == custom.PREDICTOR:
        with redirect_stdout(sys.stderr):
            model = replace(model, **custom.identify(str(model.target), model.options)._asdict())
    model = model.fetch()
    if model.info.predictor == FASTTEXT.predictor:
        from lidwh.predictors.ngram.fasttext_file import read_fasttext

        read_fasttext(model.files[0])
    if model.info.label_list and "languages" in model.options:
        from lidwh.predictors.closed_sets import allowed_labels

        model = replace(model, only=allowed_labels(model))
    elif model.info.label_list and "renormalise" in model.options:
        raise LidwhError("+renormalise goes with +languages=.")
    return replace(model, info=replace(model.info, licence=licence)) if licence else model


def choose_members(policy: "Policy") -> dict[int, Model]:
    """Choose a policy's models, by their places. Their weights must be those that it names."""
    from lidwh.predictors.policy.file import OWN_LABELS

    members = {n: member for n, member in enumerate(policy.models) if member.model != OWN_LABELS}
    models = {n: choose_model(member.model, member.preprocess) for n, member in members.items()}
    for member, model in zip(members.values(), models.values(), strict=True):
        if model.weights != member.weights:
            raise LidwhError(
                f"it was made with other weights for {model.title}: {member.weights}, and not "
                f"{model.weights}. Put those back, or make the policy again."
            )
    return models


def _of_policy(path: Path) -> ModelInfo:
    from lidwh.predictors.policy.file import AGREE, VOTE, read_policy

    policy = read_policy(path)
    policy.require_only_texts()
    infos = [member.info for member in choose_members(policy).values()]
    is_threaded = any(info.parallelism is Parallelism.THREADS for info in infos)
    return replace(
        POLICY,
        packages=tuple(dict.fromkeys(name for info in infos for name in info.packages)),
        code_revision=POLICY.code_revision + sum(info.code_revision for info in infos),
        licence=" and ".join(sorted({info.licence for info in infos})),
        has_confidence=policy.combine == VOTE
        or (policy.combine in (None, AGREE) and infos[0].has_confidence),
        trained_on=tuple(sorted({name for info in infos for name in info.trained_on})),
        label_source=policy.label_source,
        parallelism=Parallelism.THREADS if is_threaded else Parallelism.PROCESSES,
    )


def _in_memory(own: InMemory, preprocess: str | None) -> Model:
    if find_model(own.name):
        raise LidwhError("that is a named model. Give yours another name.")
    return Model(
        info=_own(custom.describe_in_memory(own)),
        name=own.name,
        options={},
        preprocessing=parse_steps(preprocess or "none"),
        target=own,
        weights=IN_PYTHON,
        is_pinned=False,  # Nothing can show that it is what it was in the last cell.
    )


def _locate(alias: str | None, target: str, options: dict[str, str]) -> Model:
    """Take from `options` those that say where the weights are."""

    def found(info: ModelInfo, name: str | None, argument: Path | str | None = None) -> Model:
        is_local = isinstance(argument, Path)
        return Model(
            info=info, name=name, options={}, preprocessing=(), target=argument, is_local=is_local
        )

    path = Path(target).expanduser().absolute()
    if alias and (info := find_model(alias)):
        if info.weights is None:
            raise LidwhError(f"{info.name} is built in. Give your model another name.")
        return found(info, info.name, local_copy(info.weights, path))
    if info := find_model(target):
        if isinstance(info.weights, HubWeights) and (revision := options.pop("revision", None)):
            repository = replace(info.weights.repository, revision=revision)
            info = replace(info, weights=replace(info.weights, repository=repository))
            return found(info, alias or f"{info.name}+revision={revision}")
        return found(info, alias or info.name)
    if path.is_file() and path.suffix.lower() == ".json":
        return found(_of_policy(path), alias, path)
    if path.is_file():
        return found(_own(FASTTEXT), alias, path)
    if (path / "config.json").is_file():
        return found(_own(TRANSFORMER), alias, path)
    if target.lower().startswith("dspy:"):
        return found(LLM, alias or f"dspy:{target[5:]}", target[5:])
    if target.lower().startswith("hf:"):
        where: dict[str, str] = {
            name: options.pop(name) for name in ("file", "revision") if name in options
        }
        name = f"hf:{target[3:]}{format_options(where)}"
        return found(_own(_from_hub(target[3:], **where)), alias or name)
    if own := custom.find_class(target):
        name, reference = own
        return found(_own(custom.describe(name, reference)), alias or name, reference)
    names = ", ".join([*(known.name for known in MODELS), *custom.plugins()])
    raise LidwhError(
        f"No model or file is called {target!r}. The models are: {names}. For your own, give a "
        "fastText file, a transformers folder, hf:owner/name, module:function or module:Class."
    )


def _own(info: ModelInfo) -> ModelInfo:
    """A user's model gets the text as it is stored, as it would from its own library."""
    return replace(info, preprocessing=())


def _from_hub(name: str, file: str | None = None, revision: str = "main") -> ModelInfo:
    repository = Repository(name, revision)
    _, files, card = repository.listing()
    licence = str(card.get("license") or "unknown")
    candidates = [each for each in files if each.endswith((".bin", ".ftz"))]
    is_transformer = any(each.endswith(".safetensors") or "pytorch_model" in each for each in files)
    if file is None and is_transformer:
        return replace(TRANSFORMER, name=name, weights=HubWeights(repository), licence=licence)
    if file is None and "model.bin" not in candidates and len(candidates) != 1:
        raise LidwhError(f"Choose its fastText file with +file=NAME. It has {listing(candidates)}.")
    file = file or ("model.bin" if "model.bin" in candidates else candidates[0])
    return replace(FASTTEXT, name=name, weights=HubWeights(repository, (file,)), licence=licence)


def _llm_identity(model: Model) -> str:
    from lidwh.predictors.adapters.llm_prompt import INSTRUCTION

    base = str(model.options.get("api_base", ""))
    if "@" in base or "?" in base:
        raise LidwhError("api_base must hold no credentials. Put the key in LIDWH_API_KEY.")
    # Two servers may give one name to different models. A hash keeps their addresses private.
    service = repr((base.rstrip("/"), model.options.get("api_version"), INSTRUCTION))
    return f"{model.target}@{hashlib.sha256(service.encode()).hexdigest()[:12]}"
