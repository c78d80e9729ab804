import unicodedata

import fasttext
import pycld2
import pytest

from lidwh import LidwhError
from lidwh.predictors.choose import choose_model
from lidwh.predictors.preprocess import preprocess
from lidwh.predictors.registry import MODELS, find_model
from tests.helpers import SENTENCES, column, write_csv, write_fasttext
from tests.model_files import require, write_weights

HOSTILE = [
    "",
    " ",
    "\n",
    "a\nb\r\nc\u2028d",
    "".join(map(chr, range(0xA1))),
    "text \ufffe \uffff \ufdd0 \U0010ffff \U0001fffe",
    "half an emoji \ud83d",
    "\udc00",
    "🙂🙂🙂",
    "4417 2093 55",
    "__label__en </s>",
    "word " * 5000,
]


@pytest.fixture(params=[*(info.name for info in MODELS), "cld2+best_effort", "ftz"])
def predictor(request, lid176):
    info = find_model(request.param)
    if info is None:
        return choose_model(str(lid176) if request.param == "ftz" else request.param).load()
    require(info)
    if info.weights is None:
        return choose_model(info.name).load()
    return choose_model(f"{info.name}={write_weights(info)}").load()


def test_contract(predictor):
    texts = [text for text, _ in SENTENCES] + HOSTILE
    rankings = predictor.predict(texts, 3)
    assert len(rankings) == len(texts)
    assert sum(map(bool, rankings[:6])) >= 5
    for text, guesses in zip(texts, rankings, strict=True):
        labels = [guess.label for guess in guesses]
        assert len(set(labels)) == len(labels) <= 3
        assert set(labels) <= predictor.labels()
        assert all(type(guess.score) is float and 0 <= guess.score < 100 for guess in guesses[:1])
        # Neither the batch nor k changes the answer.
        alone = predictor.predict([text])[0]
        assert [guess.label for guess in alone] == labels[:1]
    assert predictor.predict([]) == []


def languages(warehouse, model, *texts, **options):
    return warehouse.predict(model, texts, **options)["language"].to_pylist()


@pytest.mark.parametrize(
    ("model", "text", "language"),
    [
        ("cld2", "Le boulanger du quartier\x92 ouvre sa boutique\x07 très tôt chaque matin", "fra"),
        ("cld2", "Der Bus fährt heute eine andere Strecke durch die Stadt \ud83d", "deu"),
        ("cld2", "מחר בבוקר ניסע לבקר את סבתא בצפון הארץ", "heb"),
        ("cld2", "ya casi llego", None),
        ("cld2+best_effort", "ya casi llego", "spa"),
        ("pyfranc", "ok danke", None),
        ("pyfranc", "Vi tager toget til Aarhus i morgen tidlig, fordi bilen stadig er på værksted.", "dan"),
        ("FT", "ok\nDer Bus fährt heute wegen der Baustelle eine andere Strecke durch die Stadt", "deu"),
        ("FT", "guten morgen liebe nachbarn", "deu"),
        ("FT+threshold=0.9", "zz qq", None),
        ("FT", "Mir gönd hüt am Aabig mit de Chind an See, wil s Wätter eso schön isch und s nöd rägnet.", "gsw"),
    ],
)  # fmt: skip
def test_known_answers(warehouse, lid176, model, text, language):
    assert languages(warehouse, model.replace("FT", str(lid176)), text) == [language]


def test_cld2_accepts_every_code_point():
    everything = "".join(map(chr, range(0x110000)))
    texts = [everything[start : start + 64] for start in range(0, len(everything), 64)]
    assert len(choose_model("cld2").load().predict(texts)) == len(texts)


def test_cld2_is_what_its_library_says():
    texts = [text for text, _ in SENTENCES[:-1]]
    expected = [pycld2.detect(text, isPlainText=True)[2][0][1] for text in texts]
    assert [guesses[0].label for guesses in choose_model("cld2").load().predict(texts)] == expected


def test_a_script_without_a_language_is_an_abstention(warehouse):
    [row] = warehouse.predict("cld2", "ᚠᚢᚦᚨᚱᚲ ᚷᚹᚺᚾ ᛁᛃᛇᛈ").to_pylist()
    assert (row["raw_label"], row["language"], row["script"]) == ("xx-Runr", None, "Runr")


def test_pyfranc_is_sure_even_when_wrong(warehouse):
    [row] = warehouse.predict("pyfranc", "see you at lunch then").to_pylist()
    assert (row["language"], row["score"]) == ("cfm", 1.0)
    assert choose_model("pyfranc").info.score == "always 1"
    assert len(choose_model("pyfranc").load().labels()) == 406


def test_fasttext_scores(warehouse, lid176):
    def scores(*texts, **options):
        return warehouse.predict(lid176, texts, **options)["score"].to_pylist()

    assert scores("bis gleich") == pytest.approx([0.99987], abs=1e-5)
    assert scores("わたしはあしたのあさ、ともだちとこうえんへいきます。") == [1.0]
    greeting = "guten morgen liebe nachbarn"
    assert scores(greeting, top_k=3) == pytest.approx([0.843, 0.037, 0.03], abs=1e-3)
    assert languages(warehouse, lid176, greeting, top_k=3) == ["deu", "nds", "fra"]
    assert languages(warehouse, lid176, "guten morgen", "bonjour") == ["deu", "fra"]


def test_fasttext_lists_every_label(lid176):
    listed, _ = fasttext.load_model(str(lid176)).predict("", k=176, threshold=-1)
    assert {f"__label__{x}" for x in choose_model(str(lid176)).load().labels()} == set(listed)


@pytest.mark.parametrize("kept", [0, 3, 70, 100, 5000, -1])
def test_a_cut_fasttext_file_is_refused(tmp_path, lid176, kept):
    for source in (lid176, write_fasttext("whole.bin", ["en", "de"])):
        (tmp_path / "cut.bin").write_bytes(source.read_bytes()[:kept])
        with pytest.raises(LidwhError, match="fastText model"):
            choose_model("cut.bin")


def test_word_vectors_are_refused():
    with pytest.raises(LidwhError, match="not a classifier"):
        choose_model(str(write_fasttext("vectors.bin", [], kind=2)))


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("cld4", "No model or file is called 'cld4'"),
        ("cld2+fast", "no option 'fast'"),
        ("cld2+best_effort=maybe", "true or false"),
        ("cld2+preprocess=shout", "Unknown preprocessing step 'shout'"),
    ],
)
def test_mistakes_in_a_model_name(spec, message):
    with pytest.raises(LidwhError, match=message):
        choose_model(spec)


@pytest.mark.parametrize(
    ("text", "cleaned"),
    [
        ("Hello, World! 123", "hello world "),
        ("12 a", " a"),
        ("l'été", "lété"),
        ("a\tb\nc", "ab c"),
        ("कि_a\u200db", "कि_a\u200db"),
    ],
)
def test_openlid_cleaning(text, cleaned):
    assert preprocess([text], ["openlid"]) == [cleaned]


def test_preprocessing_changes_answers(warehouse, lid176):
    shouted = "NOUS PARTONS DEMAIN MATIN AVEC LES ENFANTS"
    assert languages(warehouse, lid176, shouted) != ["fra"]
    assert languages(warehouse, lid176, shouted, preprocess="lowercase") == ["fra"]
    for model, text, language in [
        (lid176, "내일 아침에 도서관에서 친구를 만나기로 했어요", "kor"),
        ("cld2", "Chiều nay tôi sẽ đến thư viện để mượn sách", "vie"),
    ]:
        decomposed = unicodedata.normalize("NFD", text)
        assert languages(warehouse, model, decomposed, preprocess="nfc") == [language]
        as_it_is = languages(warehouse, model, decomposed, preprocess="none")
        assert as_it_is != [language]
        # A named model keeps NFC. A user's file gets what its own library would.
        assert languages(warehouse, model, decomposed) == (
            [language] if model == "cld2" else as_it_is
        )


def test_a_users_model_scores_as_in_its_own_library(warehouse, lid176):
    import fasttext

    rows = [(unicodedata.normalize("NFD", "내일 아침에 도서관에서 만나요"), "ko"), *SENTENCES]
    warehouse.ingest(lid176, write_csv("d.csv", rows))
    own = fasttext.load_model(str(lid176))
    expected = [own.predict(text)[0][0].removeprefix("__label__") for text, _ in rows]
    assert column(warehouse, "select raw_label from predictions order by sample_id") == expected
    assert expected[0] != "ko"
    assert "|preprocess:none|" in warehouse.leaderboard().schema.metadata[b"signature"].decode()


def test_more_guesses_never_change_the_first(warehouse):
    """With word pairs the library itself runs, and with no weights every label ties."""
    path = write_fasttext("tied.bin", ["en", "de", "fr", "nl", "es"], dimension=4)
    content = bytearray(path.read_bytes())
    content[28:32], content[-80:] = (2).to_bytes(4, "little"), bytes(80)
    path.write_bytes(content)
    firsts = {
        warehouse.predict(path, "a text", top_k=k)["raw_label"][0].as_py() for k in (1, 2, 3, 5)
    }
    assert len(firsts) == 1
    assert len(set(warehouse.predict(path, "a text", top_k=5)["raw_label"].to_pylist())) == 5


@pytest.mark.parametrize("model", ["cld2+best_effort", "pyfranc", "FT"])
def test_links_can_be_stripped(warehouse, lid176, model):
    text = "regarde ça ce soir https://www.example.com/watch/the-best-weekend-highlights?share=with-friends"
    model = model.replace("FT", str(lid176))
    assert languages(warehouse, model, text) != ["fra"]
    assert languages(warehouse, model, text, preprocess="strip-links") == ["fra"]
