"""Texts to sentences, and to the short editions: words, word pairs and beginnings."""

import unicodedata
from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice

import langcodes
import pyarrow as pa
import regex

from lidwh.curation.columns import with_columns
from lidwh.languages.labels import NON_LANGUAGE, parse_labels

# Some orthographies write a glottal stop or an elision as an apostrophe.
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}\p{Cf}'’·]*")
_GRAPHEME = regex.compile(r"\X")


def split_sentences(batch: pa.RecordBatch) -> pa.RecordBatch:
    """Give each sentence a row of its own."""
    import sentencex

    def sentences(text: str, language: str | None) -> list[str]:
        if language in (None, NON_LANGUAGE):
            return [text]
        found = [part.strip() for part in sentencex.segment(_rules_for(language), text)]
        # An empty text stays a row, so that it is counted when it is dropped.
        return [sentence for sentence in found if sentence] or [text]

    return _one_row_a_piece(batch, sentences)


def cut_edition(batch: pa.RecordBatch, edition: str) -> pa.RecordBatch:
    """Cut texts into the pieces of one edition: words, word pairs or beginnings."""

    def pieces(text: str, _language: str | None) -> list[str]:
        if edition == "words":
            return [text[start:end] for start, end in _word_spans(text)]
        if edition == "word-pairs":
            return list(_word_pairs(text))
        return [_beginning(text, int(edition.removeprefix("first-")))]

    cut = _one_row_a_piece(batch, pieces)
    return with_columns(cut, {"edition": pa.repeat(edition, len(cut))})


@cache
def _rules_for(language: str) -> str:
    """sentencex knows languages by their BCP 47 codes, and gives any other its general rules."""
    label = parse_labels(language)[0]
    return langcodes.standardize_tag(label.tag, macro=True) if label.is_iso else "und"


def _word_spans(text: str) -> Iterator[tuple[int, int]]:
    """ICU has dictionaries for Chinese, Japanese, Thai, Lao, Khmer and Burmese."""
    from icu4py.breakers import WordBreaker

    start = 0
    for segment in WordBreaker(text, "und"):
        if _WORD.fullmatch(segment):
            yield start, start + len(segment)
        start += len(segment)


def _word_pairs(text: str) -> Iterator[str]:
    """Neighbours with at most a space or a Tibetan or Ethiopic word mark between them."""
    first = None
    for start, end in _word_spans(text):
        if first and text[first[1] : start] in ("", " ", "\N{ZERO WIDTH SPACE}", "་", "፡"):
            yield text[first[0] : end]
            first = None
        else:
            first = start, end


def _beginning(text: str, characters: int) -> str:
    """At most this many code points, and never a letter without its marks."""
    text = unicodedata.normalize("NFC", text.strip())
    ends = [match.end() for match in islice(_GRAPHEME.finditer(text), characters)]
    return text[: max((end for end in ends if end <= characters), default=0)].rstrip()


def _one_row_a_piece(
    batch: pa.RecordBatch, cut: Callable[[str, str | None], list[str]]
) -> pa.RecordBatch:
    pieces = list(map(cut, batch["text"].to_pylist(), batch["gold"].to_pylist()))
    lists = pa.array(pieces, pa.list_(pa.string()))
    numbers = pa.array([number for row in pieces for number in range(len(row))], pa.int64())
    parents = batch.drop_columns(["text"]).take(lists.value_parent_indices())
    return with_columns(parents, {"text": lists.flatten(), "piece": numbers})
