"""HeLI-OTS, through heliport."""

from collections.abc import Sequence

import heliport

from lidwh.predictors.base import Guess, repair


class Heliport:
    """The best guess is scored by its lead. Runners-up have costs on another scale, so no score."""

    def __init__(self) -> None:
        self._model = heliport.Identifier()

    def labels(self) -> frozenset[str]:
        # Longer codes are varieties, which it reports under their language.
        codes = self._model.get_confidence_all().keys() - {"und", "zxx"}
        return frozenset(code for code in codes if len(code) == 3)

    def predict(self, texts: Sequence[str], k: int = 1) -> list[list[Guess]]:
        repaired = list(map(repair, texts))
        best = self._model.par_identify_with_score(repaired)
        return [
            [] if code in ("und", "zxx") else [Guess(code, lead), *self._others(text, code, k)]
            for text, (code, lead) in zip(repaired, best, strict=True)
        ]

    def _others(self, text: str, best: str, k: int) -> list[Guess]:
        codes = dict.fromkeys(self._model.identify_topk(text, k)) if k > 1 else {}
        return [Guess(code) for code in codes if code != best][: k - 1]
