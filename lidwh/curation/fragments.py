"""Strips what is not language from texts: markup, code, runs of symbols or digits, mojibake."""

import html
import re
from collections.abc import Callable
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lidwh.curation.columns import with_columns
from lidwh.curation.mojibake import MAYBE_MOJIBAKE, without_mojibake
from lidwh.languages.labels import NON_LANGUAGE

# These are RE2 patterns, which take linear time. Its \s, \w and \b know only ASCII.
_TAG_NAMES = (
    "a|b|big|blockquote|body|br|button|center|code|dd|div|dl|dt|em|font|form|h[1-6]|head|hr|html|i"
    "|label|li|nav|ol|option|p|pre|ref|s|section|small|span|strong|sub|sup|table|tbody|td|th|thead"
    "|title|tr|u|ul"
)
_PATTERNS = {
    "code": [r"(?s:```.*?```)", r"(?is:<script\b.*?</script>|<style\b.*?</style>)"],
    "markup": [
        r"(?s:<!--.*?-->)",
        # A bare <word> may be a quotation, so it must be a known tag.
        rf"(?i:<(?:{_TAG_NAMES})>)",
        r"</[A-Za-z][\w:.-]*>|<[A-Za-z][\w:.-]*\s*/>|<[A-Za-z][\w:.-]*\s[^<>]*=[^<>]*>",
        r"<[!?][A-Za-z][^<>]*>",
        r"\{\{[^{}]*\}\}|\{%[^{}]*%\}|-\{|\}-",
        r"\[/?(?:b|i|u|url|img|quote|code|color|size)(?:=[^\]\s]*)?\]",
    ],
    "link": [
        r"(?:\b(?:https?|ftp)://|\bwww\.)[!#-;=?-~]*[\w/=#]",
        r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+",
    ],
    "digits": [
        r"\b(?:[0-9A-Fa-f]{24,}|[0-9A-Fa-f]{8}(?:-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12})\b",
        # Six numbers in a row are a table. A date, a time or a large sum has fewer.
        r"[0-9]+(?:[.,:][0-9]+)*(?:[ \t|;]+[0-9]+(?:[.,:][0-9]+)*){5,}",
    ],
    "symbols": [
        r"[\p{S}*#_@%&\\/]{4,}|-{4,}|\.{5,}",
        r"[\x00-\x08\x0b\x0e-\x1f\x7f]+",
        r"[A-Za-z0-9+/]{24,}={1,2}",
    ],
}
_ENTITY = r"&(?:[A-Za-z][A-Za-z0-9]{1,30}|#[0-9]{2,7}|#x[0-9A-Fa-f]{2,6});"


def strip_fragments(batch: pa.RecordBatch) -> pa.RecordBatch:
    """Add `unstripped`, the text as it was if it changed, and the kind that it lost `most_of`."""
    steps: dict[str, Callable[[pa.Array], pa.Array]] = {
        "mojibake": partial(_rewrite, MAYBE_MOJIBAKE, without_mojibake),
        "entities": partial(_rewrite, _ENTITY, _decode_entities),
        **{kind: partial(_strip, "|".join(patterns)) for kind, patterns in _PATTERNS.items()},
    }
    text, losses = batch["text"], []
    for strip in steps.values():
        shorter = strip(text)
        losses.append(pc.subtract(pc.utf8_length(text), pc.utf8_length(shorter)).to_numpy())
        text = shorter
    is_language = pc.not_equal(batch["gold"], NON_LANGUAGE).fill_null(False)
    changed = pc.and_(pc.not_equal(text, batch["text"]), is_language)
    tidy = pc.utf8_trim_whitespace(pc.replace_substring_regex(text.filter(changed), "  +", " "))
    kinds = pa.array(steps).take(np.argmax(losses, axis=0))
    return with_columns(
        batch,
        {
            "text": pc.replace_with_mask(batch["text"], changed, tidy),
            "unstripped": pc.if_else(changed, batch["text"], None),
            "most_of": pc.if_else(changed, kinds, None),
        },
    )


def _strip(pattern: str, texts: pa.Array) -> pa.Array:
    # Finding that a text has no match is several times faster than replacing nothing in it.
    found = pc.match_substring_regex(texts, pattern)
    stripped = pc.replace_substring_regex(texts.filter(found), pattern, " ")
    return pc.replace_with_mask(texts, found, stripped)


def _rewrite(pattern: str, rewrite: Callable[[str], str], texts: pa.Array) -> pa.Array:
    """Run Python only on the few texts that match."""
    found = pc.match_substring_regex(texts, pattern)
    rewritten = [rewrite(text) for text in texts.filter(found).to_pylist()]
    return pc.replace_with_mask(texts, found, pa.array(rewritten, pa.string()))


def _decode_entities(text: str) -> str:
    # Most stand for a letter inside a word. Whole texts are not unescaped: "a&notb" is no entity.
    return re.sub(_ENTITY, lambda entity: html.unescape(entity[0]), text)
