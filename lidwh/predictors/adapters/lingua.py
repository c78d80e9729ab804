"""Lingua."""

from collections.abc import Collection, Sequence

from lingua import ConfidenceValue, Language, LanguageDetectorBuilder

from lidwh.predictors.base import Guess, repair


def every_label() -> dict[str, Language]:
    """Lingua's languages, by their ISO 639-3 code."""
    return {each.iso_code_639_3.name.lower(): each for each in Language.all()}


class Lingua:
    """Lingua, on all its languages or `only` some."""

    def __init__(self, *, low_accuracy: bool = False, only: Collection[str] | None = None) -> None:
        self._codes = {each: x for x, each in every_label().items() if only is None or x in only}
        builder = LanguageDetectorBuilder.from_languages(*self._codes)
        if low_accuracy:
            builder = builder.with_low_accuracy_mode()
        # Otherwise the first texts would pay for loading the tables.
        self._model = builder.with_preloaded_language_models().build()

    def labels(self) -> frozenset[str]:
        return frozenset(self._codes.values())

    def predict(self, texts: Sequence[str], k: int = 1) -> list[list[Guess]]:
        rank = self._model.compute_language_confidence_values_in_parallel
        return [self._guesses(values, k) for values in rank(list(map(repair, texts)))]

    def _guesses(self, values: list[ConfidenceValue], k: int) -> list[Guess]:
        # The library's own rule for "no answer".
        if len(values) > 1 and values[0].value == values[1].value:
            return []
        return [Guess(self._codes[each.language], each.value) for each in values[:k] if each.value]
