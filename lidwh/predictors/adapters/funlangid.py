"""Google's FUN-LangID: each 4-gram votes for the languages that list it."""

import ast
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from lidwh.errors import LidwhError
from lidwh.predictors.base import Guess

_NGRAMS_PER_LANGUAGE = 150
_VOTE_BY_CHARACTER = {"zh", "zh-Hant", "yue", "ja"}


class FunLangId:
    """Google's FunLangID, which counts a text's 4-grams."""

    def __init__(self, path: Path) -> None:
        voters = defaultdict(list)
        for tag, ngrams in _read_lexicon(path):
            for ngram in ngrams.strip().split("/")[:_NGRAMS_PER_LANGUAGE]:
                voters[ngram].append(tag)
        if not voters:
            raise LidwhError(f"{path} is not Google's fun_langid.py: it has no lexicon.")
        self._voters = dict(voters)

    def labels(self) -> frozenset[str]:
        return frozenset(tag for tags in self._voters.values() for tag in tags)

    def predict(self, texts: Sequence[str], k: int = 1) -> list[list[Guess]]:
        return [self._rank(text, k) for text in texts]

    def _rank(self, text: str, k: int) -> list[Guess]:
        plain = text.lower().replace('"', "'").replace("/", " ").strip()
        padded = f" {plain} "
        # The original skips the last window, and ties go to the first tag that got a vote.
        windows = (padded[start : start + 4].strip() for start in range(len(padded) - 4))
        ngrams = [window for window in windows if len(window) > 1]
        if not ngrams:
            return []
        votes = Counter(tag for ngram in ngrams for tag in self._voters.get(ngram, ()))
        for character in plain:
            if character >= "~":
                votes.update(t for t in self._voters.get(character, ()) if t in _VOTE_BY_CHARACTER)
        return [Guess(tag, count / len(ngrams)) for tag, count in votes.most_common(k)]


def _read_lexicon(path: Path) -> Iterator[tuple[str, str]]:
    """The lexicon is a literal in a Python file. It is parsed as data, and never run."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        match node:
            case ast.Assign([ast.Attribute(attr="_lexicon")], ast.List(entries)):
                for entry in entries:
                    strings = [x for x in ast.walk(entry) if isinstance(x, ast.Constant)]
                    tag, ngrams, *_ = sorted(strings, key=lambda x: (x.lineno, x.col_offset))
                    yield str(tag.value), str(ngrams.value)
