"""Any text-classification model, through transformers."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
import transformers

from lidwh.predictors.adapters.torch_support import best_device, top_guesses
from lidwh.predictors.base import Guess, repair

_MOST_TOKENS = 512
_MOST_CHARACTERS = 50 * _MOST_TOKENS  # Spares the tokenizer what would be cut off anyway.
_LOCAL = {"local_files_only": True, "trust_remote_code": False}


class Transformer:
    """A text classifier from a folder that transformers can load."""

    def __init__(
        self,
        folder: Path,
        *,
        batch_size: int = 0,
        only: Collection[str] | None = None,
        renormalise: bool = False,
    ) -> None:
        """Without a batch size, a batch has as many tokens as suit the device."""
        if batch_size < 0:
            raise ValueError("batch_size must be 1 or more")
        self._batch_size = batch_size
        transformers.utils.logging.disable_progress_bar()
        self._tokenizer = _load_tokenizer(folder)
        model, report = transformers.AutoModelForSequenceClassification.from_pretrained(
            folder, output_loading_info=True, **_LOCAL
        )
        if report["missing_keys"]:  # The library would fill them with random numbers.
            raise ValueError(f"{folder} is not a trained text classifier")
        self._device = best_device()
        self._model = model.to(self._device).eval()
        for tensor in [*model.parameters(), *model.buffers()]:
            if (
                tensor.is_cpu
            ):  # The library leaves it in its file, where a later write would change it.
                tensor.data = tensor.data.clone()
        known = sorted(model.config.id2label.items())
        self._allowed = [place for place, label in known if only is None or label in only]
        self._labels = [model.config.id2label[place] for place in self._allowed]
        self._renormalise = renormalise
        self._tokens_per_batch = 2048 if self._device.type == "cpu" else 32_768

    def labels(self) -> frozenset[str]:
        return frozenset(self._labels)

    def predict(self, texts: Sequence[str], k: int = 1) -> list[list[Guess]]:
        if not texts:
            return []
        longest = min(_MOST_TOKENS, self._tokenizer.model_max_length)
        shortened = [repair(text[:_MOST_CHARACTERS]) for text in texts]
        tokens = self._tokenizer(shortened, truncation=True, max_length=longest)["input_ids"]
        rankings: list[list[Guess]] = [[] for _ in texts]
        for batch in self._batches(tokens):
            inputs = self._tokenizer.pad(
                {"input_ids": [tokens[i] for i in batch]}, return_tensors="pt"
            )
            with torch.inference_mode():
                logits = self._model(**inputs.to(self._device)).logits.float()
            if self._renormalise:
                scores = logits[:, self._allowed].softmax(-1)
            else:
                scores = logits.softmax(-1)[:, self._allowed]
            for index, guesses in zip(batch, top_guesses(scores, self._labels, k), strict=True):
                rankings[index] = guesses
        return rankings

    def _batches(self, tokens: list[list[int]]) -> Iterator[list[int]]:
        """Texts of like length go together, so that little of a batch is padding."""
        batch: list[int] = []
        for length, index in sorted((len(ids), index) for index, ids in enumerate(tokens) if ids):
            if len(batch) >= (self._batch_size or max(self._tokens_per_batch // length, 1)):
                yield batch
                batch = []
            batch.append(index)
        if batch:
            yield batch


def _load_tokenizer(folder: Path) -> Any:
    try:
        return transformers.AutoTokenizer.from_pretrained(folder, **_LOCAL)
    except TypeError:
        # transformers 5 builds a tokenizer anew from its class, and fails where the file has
        # another algorithm, as AfroLID's has. This class takes the file as it is.
        return transformers.PreTrainedTokenizerFast.from_pretrained(folder, **_LOCAL)
