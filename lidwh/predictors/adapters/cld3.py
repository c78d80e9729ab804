"""Compact Language Detector 3, through cld3-py."""

from collections.abc import Sequence

import gcld3

from lidwh.predictors.base import Guess, without_controls

# The library has no call that lists them.
_LABELS = """
    af am ar az be bg bg-Latn bn bs ca ceb co cs cy da de el el-Latn en eo es et eu fa fi fil fr fy
    ga gd gl gu ha haw hi hi-Latn hmn hr ht hu hy id ig is it iw ja ja-Latn jv ka kk km kn ko ku ky
    la lb lo lt lv mg mi mk ml mn mr ms mt my ne nl no ny pa pl ps pt ro ru ru-Latn sd si sk sl sm
    sn so sq sr st su sv sw ta te tg th tr uk ur uz vi xh yi yo zh zh-Latn zu
"""


class Cld3:
    """Google's CLD3.

    Gives one guess: its "top n" are the languages within a text, not alternatives.
    """

    def __init__(self) -> None:
        # With a minimum of 0 bytes it calls every text without letters Japanese.
        self._model = gcld3.NNetLanguageIdentifier(min_num_bytes=1, max_num_bytes=4096)
        self.library_call = self._model.FindLanguage

    def labels(self) -> frozenset[str]:
        return frozenset(_LABELS.split())

    def predict(self, texts: Sequence[str], k: int = 1) -> list[list[Guess]]:
        # It stops reading at the first control character.
        results = (self.library_call(without_controls(text)) for text in texts)
        return [
            [] if result.language == "und" else [Guess(result.language, result.probability)]
            for result in results
        ]
