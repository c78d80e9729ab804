"""Nakatani Shuyo's language-detection, through langdetect."""

from collections.abc import Sequence

from langdetect import DetectorFactory, LangDetectException
from langdetect.detector_factory import PROFILES_DIRECTORY

from lidwh.predictors.base import Guess, repair


class Langdetect:
    """langdetect, with a fixed seed so that its answers repeat."""

    def __init__(self) -> None:
        self._factory = DetectorFactory()
        self._factory.load_profile(PROFILES_DIRECTORY)
        self._factory.set_seed(0)  # It samples n-grams, so without a seed its answers vary.

    def labels(self) -> frozenset[str]:
        return frozenset(self._factory.get_lang_list())

    def predict(self, texts: Sequence[str], k: int = 1) -> list[list[Guess]]:
        return [self._rank(repair(text))[:k] for text in texts]

    def _rank(self, text: str) -> list[Guess]:
        detector = self._factory.create()
        detector.append(text)
        try:
            return [Guess(each.lang, min(each.prob, 1.0)) for each in detector.get_probabilities()]
        except LangDetectException:  # No letters.
            return []
