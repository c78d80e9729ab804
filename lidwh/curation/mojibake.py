"""Recognises UTF-8 that was read as a legacy code page."""

import re
from contextlib import suppress

import ftfy

# ftfy registers the "sloppy" codecs, which give every byte a character, as browsers do.
_CODE_PAGES = (
    *("sloppy-windows-1250", "sloppy-windows-1251", "sloppy-windows-1252"),
    *("latin-1", "iso-8859-2", "mac_roman"),
)


def _utf8_character_in(code_page: str) -> str:
    def byte(first: int, last: int) -> str:
        return f"[{bytes(range(first, last + 1)).decode(code_page)}]"

    return f"(?:{byte(0xC2, 0xDF)}|{byte(0xE0, 0xF4)}{byte(0x80, 0xBF)}){byte(0x80, 0xBF)}"


# A quick test that spares nearly all texts the slow ones below.
MAYBE_MOJIBAKE = "|".join([*map(_utf8_character_in, _CODE_PAGES), "\N{REPLACEMENT CHARACTER}"])
_MAYBE_MOJIBAKE = re.compile(MAYBE_MOJIBAKE)


def without_mojibake(text: str) -> str:
    """Remove the garbled words, or everything if the text was misread as a whole.

    The words that would survive then are those without the language's own letters.
    """
    if sum(not word.isascii() for word in text.split(" ")) > 1 and _is_utf8_in_disguise(text):
        return ""
    words = text.split(" ")
    sound = [word for word in words if not _is_garbled(word)]
    if len(sound) == len(words):
        # Some mojibake is certain only in its context.
        return "" if _is_garbled(text) else text
    rest = " ".join(sound)
    is_one_slip = len(words) - len(sound) == 1
    return rest if is_one_slip or 2 * _non_ascii(rest) > _non_ascii(text) else ""


def _is_garbled(text: str) -> bool:
    if text.isascii() or not _MAYBE_MOJIBAKE.search(text):
        return False
    # Undoing a wrong decoding joins characters. ftfy's other repairs swap one for another.
    return "\N{REPLACEMENT CHARACTER}" in text or len(ftfy.fix_encoding(text)) < len(text)


def _is_utf8_in_disguise(text: str) -> bool:
    """ftfy is cautious, as it repairs. But a text is hardly ever valid UTF-8 by accident."""
    for code_page in _CODE_PAGES:
        with suppress(UnicodeError):
            # Two characters can be an accident: Ukrainian "Ні" decodes to a Greek letter.
            if _non_ascii(text.encode(code_page).decode("utf-8")) > 2:
                return True
    return False


def _non_ascii(text: str) -> int:
    return len(text) - len(text.encode("ascii", "ignore"))
