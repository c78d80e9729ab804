"""Texts to vectors, for SemHash and the audit."""

import unicodedata
from collections.abc import Sequence
from importlib.util import find_spec
from typing import Any, Protocol, cast

import numpy as np
from numpy.typing import NDArray

from lidwh.errors import LidwhError

_NGRAM_CHARACTERS = 3
_DIMENSIONS = 512


class Encoder(Protocol):
    """Anything that turns texts into vectors."""

    def encode(self, inputs: Any, **kwargs: Any) -> NDArray[Any]:
        """Return a vector for each text."""


class Ngrams:
    """The cosine of two vectors estimates the share of character trigrams that the texts share.

    A trained encoder makes unknown tokens of a script that it never saw, and then finds all of
    its texts alike. This one treats every script the same.
    """

    def encode(self, inputs: Sequence[str], **kwargs: Any) -> NDArray[np.float32]:
        """Return a vector for each text."""
        from sklearn.feature_extraction import FeatureHasher

        hasher = FeatureHasher(_DIMENSIONS, input_type="string", dtype=np.float32)
        return cast(NDArray[np.float32], hasher.transform(map(_ngrams, inputs)).toarray())


def _ngrams(text: str) -> set[str]:
    padded = f" {' '.join(unicodedata.normalize('NFC', text).casefold().split())} "
    starts = range(max(1, len(padded) - _NGRAM_CHARACTERS + 1))
    return {padded[start : start + _NGRAM_CHARACTERS] for start in starts}


def load_encoder(name: str) -> Encoder:
    """Load the encoder that a recipe names."""
    if name == "ngrams":
        return Ngrams()
    library, _, model = name.partition(":")
    if library not in ("model2vec", "sentence-transformers") or not model:
        raise LidwhError(
            f"The encoder {name!r} must be ngrams, model2vec:MODEL or sentence-transformers:MODEL, "
            "where MODEL is a folder or a name on Hugging Face."
        )
    if library == "sentence-transformers" and not find_spec("sentence_transformers"):
        raise LidwhError(
            "This encoder needs a library that is not installed. "
            'Run pip install ".[sentence-transformers]" in a clone of lidwh.'
        )
    try:
        if library == "model2vec":
            from model2vec import StaticModel

            return cast(Encoder, StaticModel.from_pretrained(model, force_download=False))
        from sentence_transformers import SentenceTransformer

        return cast(Encoder, SentenceTransformer(model))
    except Exception as error:  # Each library, and the hub's client, has errors of its own.
        raise LidwhError(f"Cannot load the encoder {name}: {error}") from error
