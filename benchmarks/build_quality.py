"""What `lidwh build` drops from clean text, from planted junk, and from swapped labels.

python benchmarks/build_quality.py clean udhr_paragraphs.parquet
python benchmarks/build_quality.py junk short_texts.parquet
python benchmarks/build_quality.py audit short_texts.parquet

The last two read the columns text and language of the rows whose kind is "sentences".
"""

import argparse
import ast
import html
import json
import random
import subprocess
import sysconfig
import tempfile
import time
import uuid
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from lidwh import Warehouse

JUNK_ROWS_A_KIND = 500
SWAPPED_SHARE = 0.05


def build(folder, source, *options):
    """Run the installed command, and return a connection to what it made."""
    start = time.perf_counter()
    command = ["lidwh", "build", "built", "--source", f"raw={source}", "-w", folder / "warehouse"]
    subprocess.run([*command, *options], check=True)
    print(f"{time.perf_counter() - start:.0f} s")
    connection = Warehouse(folder / "warehouse").connect()
    return connection.execute("""
        create view outcomes as
        select raw.*, step, reason, detail
        from (from samples where dataset = 'raw') as raw
        left join dropped_rows on dropped_rows.source_row = raw.sample_id
    """)


def sentences(path):
    query = "select text, language from read_parquet(?) where kind = 'sentences'"
    return duckdb.execute(query, [str(path)]).fetchall()


def write(folder, rows):
    table = pa.table(list(zip(*rows, strict=True)), names=["text", "language", "planted"])
    pq.write_table(table, folder / "raw.parquet")
    return folder / "raw.parquet"


def python_lines():
    """The first line of each statement of 20 characters or more in the standard library."""
    lines = set()
    for path in Path(sysconfig.get_path("stdlib")).glob("*.py"):
        source = path.read_text(encoding="utf-8")
        text = source.split("\n")
        for node in ast.walk(ast.parse(source)):
            is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
            if isinstance(node, ast.stmt) and not is_docstring:
                lines.add(text[node.lineno - 1].split("  #")[0].strip())
    return sorted(line for line in lines if len(line) >= 20)


def junk_makers(texts, draw):
    english = [word for text in texts for word in text.split() if word.isascii() and word.isalpha()]
    accented = [text for text in texts if len(text.encode()) > len(text) + 3]
    code = python_lines()

    def word():
        return draw.choice(english).lower()

    def number():
        return f"{draw.uniform(0, 10 ** draw.randint(1, 5)):.{draw.randint(0, 2)}f}"

    def misread(encoding):
        return lambda: draw.choice(accented).encode().decode(encoding, "replace")

    return {
        "Python": lambda: draw.choice(code),
        "JSON": lambda: json.dumps({word(): draw.choice([word(), 7, None]) for _ in range(3)}),
        "CSS": lambda: f".{word()} {{ margin: {draw.randint(0, 40)}px; color: {word()}; }}",
        "HTML": lambda: f'<li class="{word()}"><a href="/{word()}">{html.escape(word())}</a></li>',
        "links": lambda: f"https://example.org/{word()}/{word()}?id={draw.randint(1, 9999)}",
        "numbers": lambda: draw.choice([" ", " | ", ", "]).join(
            [word(), *(number() for _ in range(draw.randint(4, 10)))]
        ),
        "ids": lambda: str(uuid.UUID(int=draw.getrandbits(128))),
        "symbols": lambda: "".join(draw.choices("*-=#~|/<>!?.•→★😀 ", k=draw.randint(3, 40))),
        "mojibake, cp1252": misread("cp1252"),
        "mojibake, cp1251": misread("cp1251"),
        "mojibake, Mac Roman": misread("mac_roman"),
    }


def clean(folder, path, draw):
    connection = build(folder, path)
    connection.sql("""
        select coalesce(script, 'all') as script, count(*) as samples,
            count(*) filter (step = 'clean') as dropped, dropped / samples as share
        from outcomes group by rollup (script) having dropped > 0 or grouping(script) = 1
        order by share desc
    """).show()
    connection.sql("""
        select detail as languages, count(distinct text) as conflicting_texts
        from outcomes where reason = 'label_conflict' group by detail order by 2 desc limit 5
    """).show()


def junk(folder, path, draw):
    real = sentences(path)
    rows = [(text, language, "real") for text, language in real]
    for kind, make in junk_makers([text for text, _ in real], draw).items():
        rows += [(make(), draw.choice(real)[1], kind) for _ in range(JUNK_ROWS_A_KIND)]
    draw.shuffle(rows)
    build(folder, write(folder, rows), "--no-deduplicate").sql("""
        select planted = 'real' as is_real, planted, count(*) as samples,
            count(step) as dropped, dropped / samples as share
        from outcomes group by rollup (is_real, planted) having grouping(is_real) = 0 order by all
    """).show()


def audit(folder, path, draw):
    rows = [(text, language, "real") for text, language in sentences(path)]
    languages = sorted({language for _, language, _ in rows})
    for place in draw.sample(range(len(rows)), round(SWAPPED_SHARE * len(rows))):
        text, language, _ = rows[place]
        rows[place] = text, draw.choice([x for x in languages if x != language]), "swapped"
    build(folder, write(folder, rows), "--audit", "--no-clean", "--no-deduplicate").sql("""
        select count(*) filter (planted = 'swapped') as swapped, count(step) as suspects,
            count(step) filter (planted = 'swapped') as found,
            found / swapped as recall, found / suspects as precision
        from outcomes
    """).show()


if __name__ == "__main__":
    measures = {measure.__name__: measure for measure in (clean, junk, audit)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measures[arguments.measure](Path(scratch), arguments.data, random.Random(arguments.seed))
