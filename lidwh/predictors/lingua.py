"""Lingua, with all its languages."""

from collections.abc import Sequence

from lingua import ConfidenceValue, Language, LanguageDetectorBuilder

from lidwh.predictors.base import Guess, repair


class Lingua:
    def __init__(self, *, low_accuracy: bool = False) -> None:
        builder = LanguageDetectorBuilder.from_all_languages()
        if low_accuracy:
            builder = builder.with_low_accuracy_mode()
        # Otherwise the first texts would pay for loading the tables.
        self._model = builder.with_preloaded_language_models().build()
        self._codes = {each: each.iso_code_639_3.name.lower() for each in Language.all()}

    def labels(self) -> frozenset[str]:
        return frozenset(self._codes.values())

    def predict(self, texts: Sequence[str], k: int = 1) -> list[list[Guess]]:
        rank = self._model.compute_language_confidence_values_in_parallel
        return [self._guesses(values, k) for values in rank(list(map(repair, texts)))]

    def _guesses(self, values: list[ConfidenceValue], k: int) -> list[Guess]:
        if values[0].value == values[1].value:  # The library's own rule for "no answer".
            return []
        return [Guess(self._codes[each.language], each.value) for each in values[:k] if each.value]
