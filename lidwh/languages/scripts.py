"""ISO 15924 codes, and the scripts that each language is written in."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path
from xml.etree import ElementTree

from langcodes.data_dicts import ALL_SCRIPTS, LIKELY_SUBTAGS, SCRIPT_REPLACEMENTS
from language_data.util import data_filename

from lidwh.languages import iso
from lidwh.languages.names import script_of_name

# With the scripts of Unicode 15 to 17, which langcodes does not list.
_SCRIPTS = ALL_SCRIPTS | {
    *("Berf", "Gara", "Gukh", "Kawi", "Krai", "Nagm", "Onao"),
    *("Sidt", "Sunu", "Tayo", "Todr", "Tols", "Tutg"),
}
_ALSO_CALLED = {
    "Hani": ("Hans", "Hant", "Jpan", "Kore"),
    "Hang": ("Kore",),
    "Jpan": ("Hira", "Kana"),
}


def script_code(subtag: str) -> str | None:
    """The ISO 15924 code that a subtag spells, if it is one."""
    script = SCRIPT_REPLACEMENTS.get(subtag, subtag).title()
    return script if script in _SCRIPTS else None


def parse_script(cell: str) -> str | None:
    """Read a script column, which holds codes or names."""
    return script_code(cell.lower()) or script_of_name(cell)


def usual_script(code: str, region: str | None = None) -> str | None:
    """CLDR's most likely script of a language."""
    tags = (tag for each in _short_codes(code) for tag in (f"{each}-{region}", each))
    return next((LIKELY_SUBTAGS[tag].split("-")[1] for tag in tags if tag in LIKELY_SUBTAGS), None)


def is_written_in(code: str, script: str) -> bool | None:
    """Whether a language is written in a script.

    By what CLDR and Google Fonts have on record. None if they have nothing on the language.
    """
    known = {each for short in _short_codes(code) for each in _on_record().get(short, ())}
    known |= set(filter(None, [usual_script(code)]))
    return bool(known & codes_for(script)) if known else None


def main_scripts(code: str) -> set[str]:
    """The scripts that a language is commonly written in, by CLDR."""
    return {script for short in _short_codes(code) for script in _in_cldr(False).get(short, ())}


def codes_for(written: str) -> set[str]:
    """The codes that a text may be labelled with, by the script that its letters show."""
    return {written, *_ALSO_CALLED.get(written, ())}


def _short_codes(code: str) -> list[str]:
    """CLDR files cmn under zh."""
    return list(map(iso.shortest_code, iso.equivalents(code)))


@cache
def _in_cldr(with_rare: bool) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for entry in ElementTree.parse(data_filename("supplementalData.xml")).iterfind(
        "languageData/*"
    ):
        if with_rare or entry.get("alt") != "secondary":
            found.setdefault(entry.attrib["type"], set()).update(entry.get("scripts", "").split())
    return found


@cache
def _on_record() -> dict[str, set[str]]:
    found = {language: set(scripts) for language, scripts in _in_cldr(True).items()}
    found.setdefault("mey", set()).add("Arab")  # CLDR has Hassaniya only as Senegal writes it.
    # Its files are named as in sr_Latn, and loading them would take a second.
    package = find_spec("gflanguages")
    assert package and package.origin
    for file in Path(package.origin).with_name("data").glob("languages/*_*.textproto"):
        language, script, *_ = file.stem.split("_")
        found.setdefault(language, set()).add(script)
    return found
