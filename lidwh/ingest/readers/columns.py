"""Finds the text, label and script columns of a table."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from lidwh.errors import LidwhError, listing
from lidwh.ingest.readers.options import ReadOptions
from lidwh.languages.labels import is_language, parse_labels

# Compared without letter case, spaces or punctuation. Label names go from the most exact down.
TEXT_NAMES = (
    *("text", "sentence", "texts", "sentences", "content", "paragraph", "utterance", "message"),
    *("tweet", "body", "phrase", "input", "document", "sample"),
)
GOLD_NAMES = (
    *("gold", "goldlabel", "goldlanguage", "goldlang", "truth", "groundtruth", "truelabel"),
    *("truelanguage", "truelang", "ytrue", "expected", "actual", "true"),
    *("goldlabels", "goldlanguages", "goldlangs", "truelabels", "truelanguages"),
)
LABEL_NAMES = (
    *GOLD_NAMES,
    *("iso6393", "languageiso6393", "langiso6393", "languagecode", "langcode", "iso6391", "iso"),
    *("language", "lang", "label", "labels", "langid", "lng", "languages", "langs"),
    *("locale", "tag", "class", "target"),
)
PREDICTION_NAMES = (
    *("prediction", "predicted", "pred", "ypred", "predictedlabel", "predictedlanguage"),
    *("predlabel", "predlang", "detected", "detectedlanguage", "guess", "rawlabel", "predict"),
    *("predictions", "predictedlabels", "predictedlanguages", "predlabels", "predlangs"),
)
SCORE_NAMES = ("score", "confidence", "probability", "prob", "conf")
SCRIPT_NAMES = ("script", "iso15924")

PEEK_ROWS = 2000  # What a column holds is judged by so many.
_PROBABILITY = re.compile(r"[01]|0?[.,]\d+|1[.,](0|000\d*|00)|[\d.]+e-\d+", re.IGNORECASE)


class Columns(NamedTuple):
    """The positions of a table's text, label and other known columns."""

    text: int
    label: int
    script: int | None


def _key(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).lower()


def positions(header: Sequence[str], names: Sequence[str]) -> list[int]:
    """Where a header has any of these names, however they are spelt."""
    keys = [_key(name) for name in header]
    return [position for name in names for position, key in enumerate(keys) if key == _key(name)]


def named_roles(cells: Sequence[str], options: ReadOptions) -> int:
    """How many of the two needed columns a row names: 2 for a sure header."""
    short = [cell for cell in cells if 0 < len(cell) < 200]
    return sum(
        bool(positions(short, [chosen] if chosen and not chosen.isdecimal() else usual))
        for chosen, usual in [
            (options.text_column, options.text_names or TEXT_NAMES),
            (options.label_column, LABEL_NAMES),
        ]
    )


def find_columns(
    header: list[str] | None, values: Sequence[Sequence[str]], options: ReadOptions
) -> Columns:
    """Find the columns of texts and of labels.

    `values` holds the first rows of each column, to tell languages from other labels.
    """
    text = chosen_column(header, len(values), options.text_column)
    label = chosen_column(header, len(values), options.label_column)
    if text is not None and text == label:
        raise LidwhError("--text-column and --label-column name the same column.")
    if header is None:
        return _by_content(values, text, label)
    if text is None:
        text = text_by_name(header, label)
    if label is None:
        label = _label_by_name(header, values, text)
    scripts = [place for place in positions(header, SCRIPT_NAMES) if place not in (text, label)]
    return Columns(text, label, scripts[0] if scripts else None)


def chosen_column(header: list[str] | None, width: int, name: str | None) -> int | None:
    """The position of the column that the user gave by name or by number, if any."""
    if name is None:
        return None
    exact = [position for position, cell in enumerate(header or []) if cell.strip() == name]
    found = exact or positions(header or [], [name])
    if len(found) == 1:
        return found[0]
    if found:
        raise LidwhError(f"several columns are called {name!r}. Give the column's number instead.")
    if name.isdecimal() and 1 <= int(name) <= width:
        return int(name) - 1
    known = listing(header) if header else f"numbered 1 to {width}, as it has no header"
    raise LidwhError(f"it has no column {name!r}. Its columns are {known}.")


def chosen_group(
    header: list[str] | None, width: int, options: ReadOptions, taken: Sequence[int | None]
) -> int | None:
    """The position of the group column that the user named. `taken` are those with other roles."""
    name = options.group_column
    if name is None or (name.lower() == "none" and not positions(header or [], [name])):
        return None
    if (position := chosen_column(header, width, name)) in taken:
        raise LidwhError(
            f"the column {name!r} holds texts, labels or scripts, so it cannot be the group column."
        )
    return position


def text_by_name(header: list[str], label: int | None) -> int:
    """The position of the text column, by its usual names."""
    found = positions(header, ["text"]) or positions(header, TEXT_NAMES)
    found = [position for position in found if position != label]
    # Beside a column such as "sentence", "document" says where the text comes from.
    found = [position for position in found if _key(header[position]) != "document"] or found
    if len(found) != 1:
        problem = "several columns may hold the text" if found else "no text column was found"
        raise LidwhError(f"{problem} among {listing(header)}. Name one with --text-column.")
    return found[0]


def _label_by_name(header: list[str], values: Sequence[Sequence[str]], text: int) -> int:
    found = [position for position in positions(header, LABEL_NAMES) if position != text]
    if not found:
        raise LidwhError(
            f"no label column was found among {listing(header)}. Name one with --label-column, "
            "or use `lidwh predict` for text that has no labels."
        )
    found = gold_columns(header, values, found)
    if not all(_agree(values[found[0]], values[other]) for other in found[1:]):
        names = listing(header[position] for position in found)
        raise LidwhError(f"the columns {names} disagree. Name the gold one with --label-column.")
    return found[0]


def gold_columns(header: list[str], values: Sequence[Sequence[str]], found: list[int]) -> list[int]:
    """Of the columns `found` by their names, those that are most likely to hold gold labels."""
    # Beside a language column, "label" may well hold a sentiment.
    found = [position for position in found if language_share(values[position]) > 0.5] or found
    found = [position for position in found if _key(header[position]) in GOLD_NAMES] or found
    scores = {position: _score_beside(header, values, position) for position in found}
    found = [position for position in found if scores[position] is None] or found
    if (score := scores[found[0]]) is not None:
        label = header[found[0]]
        raise LidwhError(
            f"the column {label!r} has the score {header[score]!r} beside it, so it holds a "
            "model's answers and not gold labels. Name the gold column with --label-column, even "
            "if it is this one, or use `lidwh predict` for text that has no labels."
        )
    return found


def _score_beside(header: list[str], values: Sequence[Sequence[str]], label: int) -> int | None:
    """The column that gives a model's confidence in the labels of another."""
    if _key(header[label]) in GOLD_NAMES:
        return None
    stems = [header[label], *(("language", "lang") if "lang" in _key(header[label]) else ())]
    if own := positions(header, [stem + name for stem in stems for name in SCORE_NAMES]):
        return own[0]
    # A bare "score" may be a review's stars, or belong to a column of predictions.
    bare = [] if positions(header, PREDICTION_NAMES) else positions(header, SCORE_NAMES)
    return next((position for position in bare if _are_probabilities(values[position])), None)


def _are_probabilities(values: Sequence[str]) -> bool:
    filled = [value.strip() for value in values if value.strip()]
    return all(map(_PROBABILITY.fullmatch, filled)) and any(
        value.strip("0.,") not in ("", "1") for value in filled
    )


def is_running_text(values: Sequence[str]) -> bool:
    """Whether cells hold sentences, and not ids, names of users or addresses."""
    filled = [value.strip() for value in values if value.strip()]
    return sum(" " in value or not value.isascii() for value in filled) > len(filled) / 2


def language_share(values: Sequence[str]) -> float:
    """The share of the filled cells that name a language."""
    filled = [value for value in values if parse_labels(value[:100])[0].language]
    return sum(is_language(value[:100]) for value in filled) / max(len(filled), 1)


def _agree(first: Sequence[str], second: Sequence[str]) -> bool:
    """Codes beside names are one labelling, although a few names map to a near neighbour."""
    if list(first) == list(second):
        return True
    pairs = {
        (a, b) for a, b in zip(first, second, strict=True) if is_language(a) and is_language(b)
    }
    same = sum(_languages(a) == _languages(b) for a, b in pairs)
    one_to_one = len({a for a, _ in pairs}) == len(pairs)
    return one_to_one and same > 0.8 * len(pairs)


def _languages(raw: str) -> set[str | None]:
    return {label.language for label in parse_labels(raw)}


def _by_content(values: Sequence[Sequence[str]], text: int | None, label: int | None) -> Columns:
    others = [position for position in range(len(values)) if position not in (text, label)]
    shares = {position: language_share(values[position]) for position in others}
    labels = [position for position in others if shares[position] >= 0.9]
    labels = labels or [position for position in others if shares[position] > 0.5]
    if label is None and len(labels) == 1:
        label = labels[0]
    texts = [
        position
        for position in others
        if position != label and any(map(str.isalpha, "".join(values[position])))
    ]
    texts = [position for position in texts if is_running_text(values[position])] or texts
    if text is None and len(texts) == 1:
        text = texts[0]
    if text is None or label is None:
        raise LidwhError(
            f"it has no header, and begins {listing(column[0] for column in values)}. "
            "Add one, or number the columns with --text-column and --label-column."
        )
    return Columns(text, label, None)
