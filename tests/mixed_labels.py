"""A seeded warehouse with every kind of label, and seeded queries of every view and macro on it.

tests/data/scores-0.2.0.json has a hash of what version 0.2.0 gave for each query. To print such
hashes, run this file from a new folder with that version.
"""

import hashlib
import json
import random
import sys

import pyarrow as pa

from lidwh import Warehouse

WORDS = {
    "Latn": "alma bor ceva dor",
    "Cyrl": "слово дом река",
    "Hani": "语言 文字 山",
    "Jpan": "言葉 です カタカナ",
    "Hang": "언어 문자",
    "Arab": "لغة كلمة",
    None: "123 !!",
}
# Each dataset's gold labels, each with the script of its texts and what a script column says.
GOLD = {
    "scripts": [
        *(("sr-Latn", "Latn", None), ("sr", "Cyrl", None), ("sr", "Latn", "Latin")),
        *(("hr", "Latn", None), ("cmn_Hans", "Hani", None), ("cmn", "Hani", "Hant")),
        *(("yue", "Hani", "Hani"), ("ja", "Jpan", None), ("ko", "Hang", "Kore")),
        *(("en", "Latn", "nonsense"), ("eng_Latn", "Latn", None), ("nb,nn", "Latn", None)),
        *(("nb", "Latn", None), ("zxx", None, None), ("und", "Cyrl", None), (None, "Latn", None)),
        *(("ms", "Arab", None), ("id", "Latn", None), ("fil", "Latn", None)),
        *(("Elvish", "Latn", None), ("sr-Cyrl,bs-Cyrl", "Cyrl", None), ("en-GB", "Latn", None)),
    ],
    "varieties": [
        (label, "Latn", None) for label in ("pt-BR", "pt-PT", "pt", "pt-BR,pt-PT", "zxx", "pt-BR")
    ],
    "others": [
        (label, "Latn", None)
        for label in ("en", "es", "other", "en+es", "se", "no", "zh", "tl", "es-AR", "es-ES", "xx")
    ],
    "serbian": [("sr", "Latn", "Latn"), ("sr", "Cyrl", "Cyrl"), ("sr", "Cyrl", None)],
}
LABELS = {
    "coarse": "sr hr zh ja ko en no ms id tl pt es sv ru",
    "fine": "sr-Latn sr-Cyrl hr zh-Hans zh-Hant yue ko-Hang en-US en-GB nb nn pt-BR pt-PT es-AR se",
    "sets": "nb,nn nb sr,bs zh-Hani en es en,es pt-BR,pt-PT pt-AO zxx other Elvish zsm fil",
}
ASKED = ("zho or cmn", "srp", "hbs", "eng", "nob", "nor or nob", "por", "spa", "msa", "English")
WITH_A_SELECTION = (
    *("leaderboard", "averages", "language_scores", "confusions", "length_scores", "length_curve"),
    *("top_k_scores", "precision_recall", "calibration", "hard_languages", "sample_agreement"),
    "pareto",
)
VIEWS = (
    *WITH_A_SELECTION,
    *("predictions", "samples", "label_conflicts", "labels", "model_languages", "language_names"),
    *("lineage", "dataset_lengths", "dataset_sources", "dataset_duplicates"),
)
# What is not the same from one machine to the next, and what has changed on purpose since 0.2.0.
LEFT_OUT = {"run_id", "dataset_id", "slice", "n_words", "macro_f1_low", "macro_f1_high"}


class Model:
    """Leans to a label that begins as the gold does, which it finds by a number in the text."""

    revision = "1"

    def __init__(self):
        self.kind = type(self).__name__.lower()
        self.known = LABELS[self.kind].split()

    def labels(self):
        return [] if self.kind == "sets" else self.known

    def predict(self, texts, k=1):
        return [self._guesses(text)[:k] for text in texts]

    def _guesses(self, text):
        draw = random.Random(text + self.kind)
        every = [each[0] or "" for rows in GOLD.values() for each in rows]
        start = every[int(text.split()[-1])][:2]
        order = sorted(self.known, key=lambda x: draw.random() - 0.7 * x.startswith(start))
        scores = sorted((round(draw.random(), 2) for _ in range(3)), reverse=True)
        return list(zip(order, scores, strict=False)) if draw.random() > 0.1 else []


class Coarse(Model):
    pass


class Fine(Model):
    pass


class Sets(Model):
    pass


def fill(warehouse, seed=0, rows=400):
    draw, datasets, first = random.Random(seed), {}, 0
    for name, kinds in GOLD.items():
        table = []
        for _ in range(rows):
            label, written, stated = kinds[number := draw.randrange(len(kinds))]
            scripts = [written if draw.random() > 0.15 else draw.choice([*WORDS]) for _ in range(9)]
            words = [draw.choice(WORDS[each].split()) for each in scripts[: draw.randint(1, 9)]]
            copied = table and draw.random() < 0.05 and draw.choice(table)["text"]
            row = {"text": copied or " ".join([*words, str(first + number)]), "language": label}
            row |= {"script": stated, "genre": draw.choice("abc")}
            table.append(row | ({"document": str(draw.randrange(40))} if first == 0 else {}))
        datasets[name], first = pa.Table.from_pylist(table), first + len(kinds)
    models = [f"{kind}=tests.mixed_labels:{kind.title()}" for kind in LABELS]
    warehouse.ingest(models, datasets, top_k=3, workers=1)
    warehouse.labels("others", set={"se": "sv", "xx": "zxx"})
    warehouse.labels("others", model="fine", set={"nn": "no"})
    warehouse.ensemble(["coarse", "fine", "sets"], "scripts", name="vote")


def queries(seed=0, rounds=2):
    """Each run is written as {MODEL DATASET}, since 0.2.0 took only ids."""
    draw = random.Random(seed)

    def selection(*without):
        chosen = {
            "matching": draw.choice(["aligned", "exact", "macrolanguage"]),
            "classes": draw.choice(["auto", "auto", "language", "script", "variety"]),
            "sets": draw.choice(["loose", "strict"]),
            "scenario": draw.choice(["all", "all", "supported", "shared"]),
            "max_length": draw.choice([None, None, 15, 30]),
            "min_support": draw.choice([0, 0, 12, 25]),
            "other_rows": draw.random() < 0.6,
            "only_languages": draw.sample(ASKED, 4) if draw.random() < 0.35 else None,
        }
        if chosen["only_languages"] and chosen["classes"] != "auto":
            chosen["only_languages"] += ["srp_Latn", "por-BR", "=elvish"]
        given = (f"{x} := {value!r}" for x, value in chosen.items() if x not in without)
        return ", ".join(given).replace("None", "null")

    yield from (f"from {view}" for view in VIEWS)
    by_language = ("scenario", "min_support", "other_rows", "only_languages")
    for _ in range(rounds):
        for name in [*WITH_A_SELECTION, "leaderboard", "leaderboard", "language_scores"]:
            yield f"from {name}({selection()})"
        dataset, (a, b) = draw.choice([*GOLD]), draw.sample([*LABELS], 2)
        runs = f"{{{a} {dataset}}}", f"{{{b} {dataset}}}"
        shares = f"map {{'{'eng' if dataset in ('scripts', 'others') else GOLD[dataset][0][0][:2]}': 0.5}}"
        yield f"from predictions({selection(*by_language)})"
        yield f"from slice_scores('genre', {selection()})"
        yield f"from leaderboard(only_runs := [{', '.join(runs)}], {selection()})"
        yield f"from language_changes({', '.join(runs)}, {selection()})"
        yield f"from recommendations([{', '.join(runs)}], {selection()})"
        yield f"from thresholds({runs[0]}, 0.5, shares := {shares}, {selection('only_languages')})"
        chosen = selection(*by_language, "max_length")
        yield f"from weighted_precision({shares}, only_runs := [{runs[0]}], {chosen})"


def with_ids(query, connection):
    runs = connection.sql("select model, dataset, run_id from runs where status = 'current'")
    for model, dataset, run_id in runs.fetchall():
        query = query.replace(f"{{{model} {dataset}}}", f"'{run_id}'")
    return query


def comparable(query, rows):
    """The rows as sorted lines of text."""
    left_out = (
        LEFT_OUT
        | {"tied_with_best", "follows_gold"}
        | ({"needs_profile", "trained_on_dataset"} if "recommendations" in query else set())
        | ({"script"} if query == "from samples" else set())
    )
    if "slice_scores" in query:
        left_out.remove("slice")
    lines = []
    for row in rows:
        row = row | ({"f1": None} if row.get("is_gold") is False else {})
        values = (round(x, 6) + 0.0 if isinstance(x, float) else x for x in row.values())
        lines.append(
            repr([each for each in zip(row, values, strict=True) if each[0] not in left_out])
        )
    return sorted(lines)


def results(warehouse, asked):
    with warehouse.connect() as connection:
        for query in asked:
            rows = connection.sql(with_ids(query, connection)).to_arrow_table().to_pylist()
            yield query, comparable(query, rows)


def summary(lines):
    return f"{len(lines)} {hashlib.sha256(''.join(lines).encode()).hexdigest()[:12]}"


if __name__ == "__main__":
    fill(made := Warehouse())
    found = {query: summary(lines) for query, lines in results(made, queries(rounds=4))}
    json.dump(found, sys.stdout, indent=1)
