"""Makes lidwh/languages/language_info.parquet, the rows of the view language_info.

pip install qwanqwa==1.2.1 && python scripts/language_info.py
"""

from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import iso639
import pyarrow as pa
import pyarrow.parquet as pq
from langcodes.data_dicts import LIKELY_SUBTAGS
from language_data.util import data_filename
from qq import Database

from lidwh.languages import iso
from lidwh.languages.scripts import usual_script
from lidwh.warehouse.derived.schemas import DERIVED

CONTINENTS = {"002": "Africa", "019": "Americas", "142": "Asia", "150": "Europe", "009": "Oceania"}


def continents_of_countries():
    supplement = ElementTree.parse(data_filename("supplementalData.xml"))
    parts = {
        group.get("type"): group.get("contains").split()
        for group in supplement.iterfind("territoryContainment/group")
        if not group.get("status")
    }
    return {
        country: name
        for code, name in CONTINENTS.items()
        for area in parts[code]
        for country in parts[area]
    }


def commonest(values):
    counts = Counter(filter(None, values))
    return min(counts, key=lambda value: (-counts[value], value), default=None)


def family(languoid):
    """An isolate is its own family. Glottolog does not have every macrolanguage."""
    if languoid.family_tree:
        return languoid.family_tree[-1].name
    return languoid.name if languoid.glottocode else None


def rows():
    known = {each.iso_639_3: each for each in Database.load().all_languoids if each.iso_639_3}
    codes = sorted(filter(None, (language.pt3 for language in iso639.iter_langs())))
    continents, members = continents_of_countries(), {}
    for code in codes:
        members.setdefault(iso.macrolanguage_of(code), []).append(code)
    for code in codes:
        own, short = known.get(code), iso.shortest_code(code)
        kin = [known[each] for each in members.get(code, [code]) if each in known]
        tags = [LIKELY_SUBTAGS.get(iso.shortest_code(each), "") for each in iso.equivalents(code)]
        likeliest = next((tag.split("-")[-1] for tag in tags if tag), None)
        countries = [region.country_code for each in kin for region in each.regions]
        scripts = [script.iso_15924 for script in own.canonical_scripts] if own else []
        yield {
            "language": code,
            "name": iso.name_of(code),
            "iso639_1": short if len(short) == 2 else None,
            "macrolanguage": iso.macrolanguage_of(code),
            "family": commonest(map(family, kin)),
            "region": continents.get(likeliest) or commonest(map(continents.get, countries)),
            "script": usual_script(code) or min(scripts, default=None),
            "speakers": own and own.speaker_count,
        }


if __name__ == "__main__":
    real = [row for row in rows() if row["language"] not in ("mis", "mul", "und", "zxx")]
    path = Path(__file__).parents[1] / "lidwh/languages/language_info.parquet"
    table = pa.Table.from_pylist(real, DERIVED["stored_languages"])
    pq.write_table(table, path, compression="zstd", compression_level=19)
