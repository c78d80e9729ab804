"""Keeps a spreadsheet from running a CSV cell as a formula, in a way that can be undone."""

import re

# A text that has apostrophes before such a start gets one more, so that none is lost on reading.
_FORMULA = re.compile(r"'*[ \n]*[=+\-@\t\r]")


def protect(text: str) -> str:
    """Put an apostrophe before a text that a spreadsheet would run."""
    return f"'{text}" if _FORMULA.match(text) else text


def unprotect(cell: str) -> str:
    """Undo `protect`."""
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell
