"""WordLlama Detect. Its table is in the package, and its tokenizer on the hub."""

from collections.abc import Sequence
from pathlib import Path
from unittest.mock import patch

from tokenizers import Tokenizer
from wldetect import WLDetect

from lidwh.predictors.base import Guess, repair


class WordLlamaDetect:
    """WordLlama Detect, through its own package."""

    def __init__(self, tokenizer: Path) -> None:
        # The library can only fetch the latest tokenizer itself. We need the recorded one.
        with patch("wldetect.api.Tokenizer") as source:
            source.from_pretrained.return_value = Tokenizer.from_file(str(tokenizer))
            self._model = WLDetect.load()

    def labels(self) -> frozenset[str]:
        return frozenset(self._model.config.languages)

    def predict(self, texts: Sequence[str], k: int = 1) -> list[list[Guess]]:
        answers = (self._model.predict(repair(text)) for text in texts)
        return [[Guess(*answer)] if answer else [] for answer in answers]
