"""A label and its score in one cell, as libraries and their command lines print them."""

import re

_NUMBER = r"-?(?:\d+\.\d*(?:e[-+]?\d+)?|\d+e[-+]?\d+|[01])"
# fasttext predict-prob gives `__label__en 0.97`, and langdetect `[en:0.97]`.
_ON_A_LINE = rf"\[?([^\s:,\[(]+)[\s:]+({_NUMBER})(?:[\s,\]].*)?"
# fastText in Python gives `(('__label__en',), array([0.97]))`, and langid `('en', -54.4)`.
_IN_A_TUPLE = (
    rf"[\[(]+'([^']+)'(?:,? *'[^']*')*[\]),]+ *(?:array|np\.float\d+)?[\[(]*({_NUMBER})[\s,\])].*"
)
_WITH_SCORE = re.compile(f"{_ON_A_LINE}|{_IN_A_TUPLE}", re.DOTALL)

MAY_HOLD_A_SCORE = r"[\pZ\t:\[(]-?\d"  # For Arrow, whose \s is ASCII only.


def split_answer(cell: str) -> tuple[str, str]:
    """The label, and the score or "". Of several labels with scores, the first counts."""
    match = _WITH_SCORE.fullmatch(cell.strip())
    if match is None:
        return cell, ""
    label, score = match[1] or match[3], match[2] or match[4]
    is_part_of_label = match[1] and score.isdecimal() and not label.startswith("__label__")
    return (cell, "") if is_part_of_label else (label, score)
