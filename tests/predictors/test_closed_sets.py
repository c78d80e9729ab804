"""`+languages=`, against each library's own way of doing it."""

import shlex
from pathlib import Path

import pytest
from pyfranc import franc

from lidwh import LidwhError
from lidwh.predictors.choose import choose_model
from lidwh.predictors.registry import find_model
from tests import model_files
from tests.helpers import SENTENCES, by, cli, write_fasttext
from tests.model_files import LABELS, WORDS, require

TEXTS = [text for text, _ in SENTENCES]


def first_labels(spec):
    return [g[0].label if g else None for g in choose_model(spec).load().predict(TEXTS)]


def test_pyfranc_has_its_whitelist():
    model = choose_model("pyfranc+languages=en,nl,Italian").load()
    found = [franc.lang_detect(text, whitelist=["eng", "nld", "ita"])[:3] for text in TEXTS]
    assert model.predict(TEXTS, 3) == [[tuple(x) for x in each if x[0] != "und"] for each in found]
    assert first_labels("pyfranc+languages=zh") == [None] * 6 + ["cmn", None]


def test_langid_has_its_own_setting():
    require(find_model("langid"))
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    library = LanguageIdentifier.from_pickled_model(MODEL_FILE, norm_probs=True)
    library.set_languages(["nl", "it"])
    assert first_labels("langid+languages=nld,ita") == [library.classify(x)[0] for x in TEXTS]


def test_lingua_has_its_own_setting():
    require(find_model("lingua"))
    from lingua import Language, LanguageDetectorBuilder

    library = LanguageDetectorBuilder.from_languages(Language.DUTCH, Language.ITALIAN).build()
    found = map(library.detect_language_of, TEXTS)
    expected = [each and each.iso_code_639_3.name.lower() for each in found]
    assert first_labels("lingua+languages=nl,it") == expected
    assert first_labels("lingua+languages=de")[2] == "deu"


@pytest.mark.parametrize("kind", ["fasttext", "lid176", "ConLID", "transformer"])
def test_masked_scores_are_the_models_own_unless_renormalised(kind, lid176):
    if kind == "transformer":
        require(find_model("papluca"))
        model_files.write_transformer(spec := Path("own"))
    elif kind == "ConLID":
        spec = f"ConLID={model_files.write_weights(find_model(kind))}"
    else:
        spec = lid176 if kind == "lid176" else write_fasttext("m.bin", LABELS, words=WORDS)
    kept = {"de", "es"} if kind == "lid176" else {"deu_Latn", "spa_Latn"}
    every = choose_model(str(spec)).load().predict(TEXTS, 200)
    own = [{x: score for x, score in guesses if x in kept} for guesses in every]
    scaled = [{x: score / sum(each.values()) for x, score in each.items()} for each in own]
    for option, expected in [("", own), ("+renormalise", scaled)]:
        for through_library in (False, True):
            model = choose_model(f"{spec}+languages=German,es{option}")
            found = model.load(through_library=through_library).predict(TEXTS, 5)
            assert list(map(dict, found)) == [pytest.approx(x, abs=1e-3) for x in expected]
            assert [guesses[0].label for guesses in found] == [max(x, key=x.get) for x in expected]


def test_which_labels_a_name_means(caplog):
    labels = ["cmn_Hani", "yue_Hani", "srp_Latn", "srp_Cyrl", "nob_Latn", "zho_Hant", "als_Latn"]
    path = write_fasttext("m.bin", labels)

    def only(names):
        return choose_model(f"{path}+languages={names}").only

    assert only("sr,no") == ("nob_Latn", "srp_Cyrl", "srp_Latn")
    assert only("srp_Latn,sq,cy") == ("als_Latn", "srp_Latn")
    assert "does not know 'cy'" in caplog.text
    assert only("zh") == ("cmn_Hani", "zho_Hant")


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("cld2+languages=en,de", "cannot be held to some languages"),
        ("pyfranc+languages=en,xq9", "'xq9' names no language"),
        ("pyfranc+languages=tlh", "knows none of"),
    ],
)
def test_refusals(warehouse, spec, cause):
    with pytest.raises(LidwhError, match=cause):
        warehouse.ingest(spec)


def test_recommend_points_to_a_run_that_ranks_as_its_own_row(warehouse, sentences, lid176):
    warehouse.ingest(["cld2", "pyfranc", f"ft={lid176}"], sentences)
    advice = cli("recommend", "--languages", "de,es").stdout
    cli(*shlex.split(advice.split("To rank those too: lidwh")[1]))
    recall = by(warehouse.leaderboard(languages=["de", "es"]), "model", "macro_recall")
    assert len(recall) == 5 and recall["pyfranc+languages=deu,spa"] == 1 > recall["pyfranc"]
    assert "To rank" not in cli("recommend", "--languages", "de,es").stdout
    assert len(warehouse.profile("ft+languages=deu,spa", seconds=0.1)) == 1


def test_a_models_own_spelling_comes_first(lid176):
    """lid.176's als is Swiss German, and ISO's is Tosk Albanian."""
    assert choose_model(f"{lid176}+languages=als,de").only == ("als", "de")
    assert choose_model(f"{lid176}+languages=gsw,Albanian").only == ("als", "sq")
    assert choose_model("pyfranc+languages=als").only == ("als",)
