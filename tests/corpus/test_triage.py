"""Triage finds planted intruders in any script, and `show` prints what is behind a row."""

import random

import pytest

from lidwh import LidwhError
from lidwh.ingest.datasets.udhr_excerpts import read_excerpts
from tests.corpus.helpers import MODEL, pages, write_lines, write_model
from tests.helpers import by, write_module

pytestmark = pytest.mark.usefixtures("in_process")

PLANTED = {"cy": "ga", "ja": "zh", "th": "lo", "fa": "ur"}


def test_planted_intruders_come_first_with_their_hosts(warehouse):
    texts, draw = {}, random.Random(0)
    for batch in read_excerpts().batches:
        for text, label in zip(batch[0].to_pylist(), batch[1].to_pylist(), strict=True):
            texts.setdefault(label[:3], {}).setdefault(label, []).append(text)
    whole = {
        x: " ".join(min(texts[f"{x}_"].items())[1])
        for x in [*PLANTED, *PLANTED.values(), "de", "ru"]
    }

    def page(language, label, host):
        pieces = (
            whole[language][draw.randrange(len(whole[language]) - 40) :][:40] for _ in range(4)
        )
        return {"text": " ".join(pieces), "lang": label, "url": f"https://{host}.example/"}

    rows = [page(x, x, "good") for x in whole for _ in range(48)]
    rows += [
        page(y, x, f"from-{y}") for x, y in PLANTED.items() for _ in range(4) for _ in [0, 1, 2]
    ]
    write_lines("c/a.jsonl", [*rows, *rows[-1:] * 3, page("de", "nl", "alone")])
    warehouse.ingest({"none": lambda _: None}, corpus="c")
    table = warehouse.corpus_triage("c", "own-labels")
    assert by(table[:4], "language", "intruder") == {
        "cym": "gle",
        "jpn": "zho",
        "tha": "lao",
        "fas": "urd",
    }
    assert by(table, "language", "hosts")["tha"] == "from-lo.example"
    shares = by(table, "language", "suspect_share")
    assert (shares["cym"], shares["deu"], shares["nld"]) == (pytest.approx(0.2, abs=0.02), 0, None)
    shown = warehouse.corpus_show("c", "own-labels", languages="ja", taken_for="zh", rows=50)
    assert set(shown["host"].to_pylist()) == {"from-zh.example"} and len(shown) >= 11
    assert not list(warehouse.path.glob("corpora/c-*/sheets/*"))


def test_against_knows_macrolanguages_and_what_a_model_cannot_say(warehouse):
    said = {"prs": "fa", "ast": "es", "id": "ms", "cy": None}
    write_model()
    write_module(
        "other",
        "class M:\n    revision = '1'\n    def labels(self): return {'fa', 'es', 'ms', 'id', 'cy'}\n"
        f"    def predict(self, texts): return [{said}[t.split()[0]] for t in texts]\n",
    )
    write_lines(
        "c/a.jsonl",
        [x | {"dump": n % 2} for name in said for n, x in enumerate(pages(name, 4, name))],
    )
    warehouse.ingest([MODEL, "other=other:M"], corpus="c")
    table = warehouse.corpus_summary("c", "m", against="other")
    assert by(table, "language", "other_can_emit") == {"ast": False, "ind": True, "cym": True}

    def shown(model="m", **options):
        return sorted(
            x.split()[-1] for x in warehouse.corpus_show("c", model, **options)["text"].to_pylist()
        )

    assert shown(against="other", taken_for="ms") == ["id0", "id1", "id2", "id3"]
    assert shown(against="other", taken_for="und", where="dump=1") == ["cy1", "cy3"]
    assert shown("other", languages="und") == ["cy0", "cy1", "cy2", "cy3"]
    assert len(shown(rows=1, where="shard=a.jsonl")) == 4
    with pytest.raises(LidwhError, match="No document of c matches"):
        shown(against="other", languages="prs")
