"""What a reader's word means: yes, no, cannot tell, or the text's true language."""

from collections.abc import Collection
from typing import NamedTuple

from lidwh.corpus.classes import language_of, script_of
from lidwh.errors import LidwhError
from lidwh.languages import iso
from lidwh.languages.labels import NON_LANGUAGE, Label, parse_label
from lidwh.languages.scripts import codes_for

CANNOT_TELL = "?"

_YES = {"1", "1.0", "1,0", "yes", "y", "true", "right", "correct", "ok"}
_NO = {"0", "0.0", "0,0", "no", "n", "false", "wrong", "incorrect"}
_UNSURE = {CANNOT_TELL, "??", "cannot tell", "can't tell", "unsure", "not sure", "unknown", "und"}
# Quality at a Glance: correct, correct but short or boilerplate; wrong language, not language.
_CORRECT, _INCORRECT = {"c", "cc", "cs", "cb"}, {"wl", "nl"}
_ALSO_LANGUAGES = {"no": _YES | _NO, "cs": _CORRECT | _INCORRECT, "nl": _CORRECT | _INCORRECT}
# Yes in other languages, with the words for no that go with it. Many are also language codes.
_PAIRS = """
    ja:nein,nee,nei,nej  da:ne,nu  oui:non  tak:nie  si:no,non  sí:no,non  sì:no  sim:não,nao
    ano:ne  áno:nie  igen:nem  evet:hayır  kyllä:ei  jah:ei  já:nei  jā:nē  taip:ne  bai:ez  po:jo
    ha:yo'q  ya:tidak  iya:tidak  oo:hindi  ie:na  iva:le  ndiyo:hapana  ee:eseye  да:нет,не
    так:ні,не  ναι:όχι  wahr:falsch  vrai:faux  verdadero:falso
"""
_NOES_OF = {yes: set(noes.split(",")) for yes, noes in (x.split(":") for x in _PAIRS.split())}


class Verdict(NamedTuple):
    """`is_right` is None where the reader cannot tell."""

    is_right: bool | None
    true_language: str | None = None


class Wording:
    """One reader's words on one sheet, which tell whether `no` is an answer or Norwegian."""

    def __init__(self, verdicts: Collection[tuple[str, str]]) -> None:
        """Each is a word, and the class that it was written about."""
        words = {word.lower() for word, _ in verdicts}
        self._plain = words - _ALSO_LANGUAGES.keys()
        paired = {yes: noes & words for yes, noes in _NOES_OF.items() if yes in words}
        self._noes = set[str]().union(*paired.values())
        self._paired = {yes for yes, noes in paired.items() if noes}
        answers = _YES | _NO | _UNSURE | _CORRECT | _INCORRECT | self._noes | _NOES_OF.keys()
        self._has_languages = bool(words - answers)
        self._has_yes = bool(words & (_YES | _CORRECT)) or any(
            _as_language(parse_label(word), shown).is_right for word, shown in verdicts
        )

    def read(self, written: str, shown: str) -> Verdict:
        """Read a verdict on a document of the class `shown`, or say why that cannot be done."""
        word, label = written.lower(), parse_label(written)
        if word in _UNSURE:
            return Verdict(None)
        answer = self._as_answer(word, shown)
        if label.language is None or not label.is_iso:
            if answer is None:
                raise LidwhError("is not understood")
            return answer
        named = _as_language(label, shown)
        if answer is None:
            # A rare language's code is more likely a word for yes, on a sheet that has no other.
            is_rare = len(word) == 3 and word != NON_LANGUAGE and not iso.has_short_code(word)
            is_sure = not (is_rare and word.isascii()) or self._has_yes
            found = named if is_sure else None
        elif word in _ALSO_LANGUAGES and written not in ("CS", "NL"):
            found = self._english_or_code(word, answer, named)
        elif word in _NOES_OF and not named.is_right and iso.has_short_code(label.language):
            found = self._foreign_or_code(word, answer, named)
        else:
            found = answer
        if found is None:
            raise LidwhError(f"may be an answer, or mean {label.name}. Write 1, 0 or {label.name}")
        return found

    def _as_answer(self, word: str, shown: str) -> Verdict | None:
        if word in _YES | _CORRECT or word in _NOES_OF:
            return Verdict(True, language_of(shown))
        if word in _NO | _INCORRECT | self._noes:
            return Verdict(False, NON_LANGUAGE if word == "nl" else None)
        is_foreign_no = any(word in noes for noes in _NOES_OF.values())
        return Verdict(False) if is_foreign_no and not parse_label(word).is_iso else None

    def _english_or_code(self, word: str, answer: Verdict, named: Verdict) -> Verdict | None:
        has_answers = bool(self._plain & _ALSO_LANGUAGES[word]) or word in self._noes
        if has_answers != self._has_languages:
            return answer if has_answers else named
        return Verdict(False) if answer.is_right == named.is_right else None

    def _foreign_or_code(self, word: str, answer: Verdict, named: Verdict) -> Verdict | None:
        """ja beside nei is yes. Beside other languages and another way to agree, it is Japanese."""
        is_code = self._has_languages and self._has_yes
        if (word in self._paired) == is_code:
            return None
        return named if is_code else answer


def _as_language(label: Label, shown: str) -> Verdict:
    language, script = language_of(shown), script_of(shown)
    is_its_script = not (script and label.script) or script in codes_for(label.script or "")
    is_it = label.language in (language, *iso.same_in_use(language))
    return Verdict(is_it and is_its_script, label.language)
