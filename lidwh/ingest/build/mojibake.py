"""Recognises UTF-8 that was read as a legacy code page."""

from contextlib import suppress

import ftfy

# A quick RE2 test, which only lets texts through to the real one: how the second or the first
# byte of a character looks in those code pages.
MAYBE_MOJIBAKE = (
    r"[^\x00-\x7f][\x{80}-\x{bf}ŒœŠšŽžŸƒˆˇ˜–-›€™Ђ-Џђ-џҐґ№]|[¬√ƒ≈∆Œœ–—◊ÿŸ][^\x00-\x7f]|\x{fffd}"
)

# ftfy registers the "sloppy" codecs, which give every byte a character, as browsers do.
_CODE_PAGES = ("sloppy-windows-1252", "sloppy-windows-1251", "sloppy-windows-1250", "mac_roman")


def without_mojibake(text: str) -> str:
    """Remove the garbled words, or everything if the text was misread as a whole.

    The words that would survive then are those without the language's own letters.
    """
    if sum(not word.isascii() for word in text.split(" ")) > 1 and _is_utf8_in_disguise(text):
        return ""
    if not _is_garbled(text):
        return text
    words = text.split(" ")
    sound = [word for word in words if not _is_garbled(word)]
    rest = " ".join(sound)
    is_one_slip = len(words) - len(sound) == 1
    return rest if is_one_slip or 2 * _non_ascii(rest) > _non_ascii(text) else ""


def _is_garbled(text: str) -> bool:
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
