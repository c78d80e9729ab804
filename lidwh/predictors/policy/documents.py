"""What a crawl's documents say of themselves: their hosts, their fields and their own labels."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from lidwh.languages.written import document_scripts
from lidwh.predictors.base import repair
from lidwh.support.crawl_fields import SCRIPT_FIELD, Fields, Records

HOST = "host"  # It is taken from the address, and can be used like a field.

_HOST = r"^(?:[\w+.-]+:)?//(?:[^/?#@]*@)?(?P<host>[^/?#:]+)"
_SCORE_AND_LABEL = re.compile(r"""\[\s*([\d.eE+-]+)\s*,\s*['"](.+)['"]\s*\]""")
_LONGEST_LABEL = 200


class DocumentFacts:
    """Some documents as they were read, each with its text."""

    def __init__(self, records: Records, texts: Sequence[str], fields: Fields) -> None:
        self.records, self._texts, self._fields = records, texts, fields

    def scripts(self) -> pa.Array:
        """The script that each text is written in."""
        return document_scripts(self._texts)

    def hosts(self) -> pa.Array:
        """The host of each document's address, in lower case."""
        urls = text_column(self._texts_in(self._fields.names("url")))
        return pc.utf8_lower(pc.struct_field(pc.extract_regex(urls, _HOST), "host"))

    def values(self, field: str) -> pa.Array:
        """Each document's host, or its value of any other field."""
        return self.hosts() if field == HOST else text_column(self.records.as_text(field))

    def matches(self, condition: str) -> NDArray[np.bool_]:
        """Which documents meet a condition, given as FIELD=VALUE."""
        field, _, value = condition.partition("=")
        return is_equal(self.values(field), value)

    def own_answers(self) -> pa.RecordBatch:
        """What another model said, when the corpus was made."""
        labels = self.records.first_of(self._fields.names("label"))
        scores: Sequence[Any] = labels
        if labels.count(None) < len(labels):
            scripts = self._texts_in([SCRIPT_FIELD])
            scores = self.records.first_of(self._fields.names("score"))
            pairs = list(map(_own_answer, labels, scripts, scores))
            labels, scores = [label for label, _ in pairs], [score for _, score in pairs]
        return pa.record_batch(
            {"raw_label": text_column(labels), "score": pa.array(scores, pa.float32())}
        )

    def _texts_in(self, names: Sequence[str]) -> list[str | None]:
        values = self.records.first_of(names)
        return [x if x is None or type(x) is str else _text_or_none(x) for x in values]


def text_column(values: Sequence[str | None], kind: pa.DataType | None = None) -> pa.Array:
    """Texts as an Arrow column, with any lone surrogate replaced."""
    try:
        return pa.array(values, kind or pa.string())
    except UnicodeEncodeError:
        return pa.array([each and repair(each) for each in values], kind or pa.string())


def is_equal(column: pa.Array, value: str) -> NDArray[np.bool_]:
    """Which texts of a column are this one."""
    return np.array(pc.equal(column, value).fill_null(False), bool)


def _best(value: Any) -> Any:
    """HPLT gives three guesses, best first."""
    return next(iter(value), None) if isinstance(value, list) else value


def _text_or_none(value: Any) -> str | None:
    return best if isinstance(best := _best(value), str) else None


def _own_answer(label: Any, script: str | None, score: Any) -> tuple[str | None, float | None]:
    if isinstance(label, str) and (both := _SCORE_AND_LABEL.fullmatch(label)):
        score, label = both.groups()  # NeMo Curator prints its list.
    elif isinstance(label, list) and len(label) == 2 and isinstance(label[0], float):
        score, label = label
    label = _text_or_none(label)
    if not label or len(label) > _LONGEST_LABEL:
        return None, None
    return f"{label}_{script}" if script and script not in label else label, _as_score(_best(score))


def _as_score(value: Any) -> float | None:
    try:
        score = float(value)  # Some writers keep all metadata as text.
    except (TypeError, ValueError, OverflowError):
        return None
    return score if abs(score) < 1e30 else None
