"""The models that have a name. A new one is one entry here, and one file if its family is new."""

from dataclasses import replace

from lidwh.predictors.info import ModelInfo, Option, Parallelism
from lidwh.predictors.weights import GitHubWeights, HubWeights
from lidwh.support.hub import Repository

_CLOSED_SET: dict[str, Option] = {"languages": "", "renormalise": False}

FASTTEXT = ModelInfo(
    name="FILE.bin",
    predictor="lidwh.predictors.adapters.fasttext:load_fasttext",
    library_predictor="lidwh.predictors.adapters.fasttext:FastText",
    packages=("fasttext-predict",),
    label_list="lidwh.predictors.closed_sets:of_fasttext",
    code_revision=3,
    can_share_weights=True,
    has_runner_up=True,
    options={"threshold": 0.0, **_CLOSED_SET},
)
TRANSFORMER = ModelInfo(
    name="FOLDER",
    predictor="lidwh.predictors.adapters.transformer:Transformer",
    packages=("transformers", "torch"),
    extra="transformers",
    label_list="lidwh.predictors.closed_sets:of_transformer",
    options={"batch_size": 0, **_CLOSED_SET},
    parallelism=Parallelism.THREADS,
)
POLICY = ModelInfo(
    name="POLICY.json",
    predictor="lidwh.predictors.policy.loaded:LoadedPolicy",
    preprocessing=(),
    can_share_weights=True,
)
LLM = ModelInfo(
    name="dspy:PROVIDER/MODEL",
    predictor="lidwh.predictors.adapters.llm:Llm",
    packages=("dspy",),
    extra="llm",
    score="none",
    has_confidence=False,
    options={
        "temperature": -1.0,  # Below zero: the provider's own.
        "max_tokens": 0,
        "max_characters": 2000,
        "api_base": "",
        "api_version": "",
        "api_key_env": "",
        "azure_ad_token": False,
        "retries": 6,
    },
    unnamed_options=("api_base", "api_version", "api_key_env", "azure_ad_token", "retries"),
    parallelism=Parallelism.REQUESTS,
)

_OPENLID_CORPUS = ("tatoeba", "wili")
_GLOTLID_CORPUS = ("flores_dev", "tatoeba", "wili", "bibles_300")
_GLOTLID_V4 = "e9592e0a9bc3b6f2a946de94faaa188d1dd6f522"


def _hub(repository: str, revision: str, *files: str) -> HubWeights:
    return HubWeights(Repository(repository, revision), files)


MODELS = (
    ModelInfo(
        name="cld2",
        predictor="lidwh.predictors.adapters.cld2:Cld2",
        is_light=True,
        packages=("pycld2",),
        licence="Apache-2.0",
        megabytes=14,
        score="share of the text",
        options={"best_effort": False},
        label_source="cld2",
    ),
    ModelInfo(
        name="pyfranc",
        predictor="lidwh.predictors.adapters.franc:VectorisedFranc",
        is_light=True,
        library_predictor="lidwh.predictors.adapters.franc:Franc",
        label_list="lidwh.predictors.adapters.franc:every_label",
        options={"languages": ""},
        packages=("pyfranc",),
        licence="MIT",
        megabytes=1,
        score="always 1",
        has_confidence=False,
        trained_on=("udhr",),
        label_source="pyfranc",
    ),
    replace(
        FASTTEXT,
        name="GlotLID",
        weights=_hub("cis-lmu/glotlid", "74cb50b709c9eefe0f790030c6c95c461b4e3b77", "model.bin"),
        licence="Apache-2.0",
        megabytes=1690,
        trained_on=_GLOTLID_CORPUS,
    ),
    replace(
        FASTTEXT,
        name="GlotLID-v4",
        weights=_hub("cis-lmu/glotlid", _GLOTLID_V4, "model.bin"),
        licence="Apache-2.0",
        megabytes=747,
        trained_on=_GLOTLID_CORPUS,
    ),
    replace(
        FASTTEXT,
        name="GlotLID-v4-small",
        weights=_hub("cis-lmu/glotlid", _GLOTLID_V4, "model_v4_small.bin"),
        licence="Apache-2.0",
        megabytes=131,
        trained_on=_GLOTLID_CORPUS,
    ),
    replace(
        FASTTEXT,
        name="OpenLID-v2",
        weights=_hub("laurievb/OpenLID-v2", "4fcc398", "model.bin"),
        licence="GPL-3.0",
        megabytes=1220,
        trained_on=_OPENLID_CORPUS,
        preprocessing=("nfc", "openlid"),
    ),
    replace(
        FASTTEXT,
        name="OpenLID-v3",
        weights=_hub("HPLT/OpenLID-v3", "main", "openlid-v3.bin"),
        licence="GPL-3.0",
        trained_on=_OPENLID_CORPUS,
        preprocessing=("nfc", "openlid"),
    ),
    replace(
        FASTTEXT,
        name="fasttext",
        weights=_hub(
            "facebook/fasttext-language-identification",
            "3af127d4124fc58b75666f3594bb5143b9757e78",
            "model.bin",
        ),
        licence="CC-BY-NC-4.0",
        megabytes=1180,
    ),
    replace(
        FASTTEXT,
        name="lid176",
        weights=_hub(
            "julien-c/fasttext-language-id",
            "9f2e94d2fd6b2615d26f5ec5b34cf7e2f38cb86e",
            "lid.176.bin",
        ),
        licence="CC-BY-SA-3.0",
        megabytes=131,
        trained_on=("tatoeba", "wili"),
        label_source="lid176",
    ),
    ModelInfo(
        name="cld3",
        predictor="lidwh.predictors.adapters.cld3:Cld3",
        is_light=True,
        packages=("cld3-py",),
        extra="cld3",
        licence="Apache-2.0",
        megabytes=2,
        label_source="cld3",
    ),
    ModelInfo(
        name="langid",
        predictor="lidwh.predictors.adapters.langid:Langid",
        label_list="lidwh.predictors.adapters.langid:every_label",
        options={"languages": ""},
        packages=("py3langid",),
        release="0.3.",
        extra="langid",
        licence="BSD-3-Clause",
        megabytes=1,
    ),
    ModelInfo(
        name="py3langid",
        predictor="lidwh.predictors.adapters.py3langid:Py3Langid",
        label_list="lidwh.predictors.adapters.py3langid:every_label",
        options={"languages": ""},
        packages=("py3langid",),
        release="0.4.",
        extra="py3langid",
        licence="BSD-3-Clause",
    ),
    ModelInfo(
        name="eldc",
        predictor="lidwh.predictors.adapters.eldc:Eldc",
        label_list="lidwh.predictors.adapters.eldc:every_label",
        options={"languages": ""},
        packages=("eldc",),
        extra="eldc",
        licence="Apache-2.0",
        score="likeness, from 0 to 1",
    ),
    ModelInfo(
        name="lstm-lid",
        predictor="lidwh.predictors.adapters.lstm:Lstm",
        packages=("LanguageIdentifier", "torch"),
        extra="lstm-lid",
        licence="MIT",
        megabytes=4,
        trained_on=("opensubtitles",),
    ),
    ModelInfo(
        name="lingua",
        predictor="lidwh.predictors.adapters.lingua:Lingua",
        packages=("lingua-language-detector",),
        extra="lingua",
        licence="Apache-2.0",
        megabytes=96,
        score="relative confidence",
        label_list="lidwh.predictors.adapters.lingua:every_label",
        options={"low_accuracy": False, "languages": ""},
        parallelism=Parallelism.THREADS,
    ),
    ModelInfo(
        name="heliport",
        predictor="lidwh.predictors.adapters.heliport:Heliport",
        packages=("heliport",),
        extra="heliport",
        licence="GPL-3.0",
        megabytes=129,
        score="lead over the runner-up",
        gives_fractions=False,
        parallelism=Parallelism.THREADS,
    ),
    ModelInfo(
        name="langdetect",
        predictor="lidwh.predictors.adapters.langdetect:Langdetect",
        packages=("langdetect",),
        extra="langdetect",
        licence="Apache-2.0",
        megabytes=2,
    ),
    ModelInfo(
        name="wldetect",
        predictor="lidwh.predictors.adapters.wldetect:WordLlamaDetect",
        packages=("wldetect",),
        extra="wldetect",
        oldest_python=(3, 12),
        weights=_hub("dleemiller/WordLlamaDetect", "main", "tokenizer.json"),
        licence="Apache-2.0",
        megabytes=155,
    ),
    ModelInfo(
        name="neuml",
        predictor="lidwh.predictors.adapters.neuml:NeuML",
        packages=("staticvectors",),
        extra="neuml",
        weights=_hub(
            "NeuML/language-id", "dd52dfb", "config.json", "model.safetensors", "vocab.json"
        ),
        licence="CC-BY-SA-3.0",
        megabytes=131,
        trained_on=("tatoeba", "wili"),
        label_source="lid176",
        code_revision=2,
    ),
    replace(
        TRANSFORMER,
        name="papluca",
        weights=_hub(
            "papluca/xlm-roberta-base-language-detection",
            "9865598389ca9d95637462f743f683b51d75b87b",
        ),
        licence="MIT",
        megabytes=1112,
        trained_on=("papluca",),
    ),
    replace(
        TRANSFORMER,
        name="AfroLID",
        weights=_hub("UBC-NLP/afrolid_1.5", "80e0774"),
        licence="Apache-2.0",
        megabytes=1110,
        label_source="afrolid",
    ),
    replace(
        TRANSFORMER,
        name="alexneakameni",
        weights=_hub("alexneakameni/language_detection", "41e3979"),
        licence="MIT",
        megabytes=98,
        trained_on=_OPENLID_CORPUS,
    ),
    ModelInfo(
        name="ConLID",
        predictor="lidwh.predictors.adapters.conlid:ConLid",
        label_list="lidwh.predictors.closed_sets:of_conlid",
        can_share_weights=True,
        has_runner_up=True,
        options=_CLOSED_SET,
        packages=("numpy",),
        code_revision=2,
        weights=_hub(
            "epfl-nlp/ConLID",
            "bb37027",
            *("config.json", "vocab.json", "labels.json", "model.safetensors"),
        ),
        licence="MIT",
        megabytes=1150,
        trained_on=_GLOTLID_CORPUS,
    ),
    ModelInfo(
        name="CommonLingua",
        predictor="lidwh.predictors.adapters.commonlingua:CommonLingua",
        packages=("torch",),
        extra="commonlingua",
        weights=_hub("PleIAs/CommonLingua", "43fe88d75e94b11283b66daccbbe4a73e7bc1361", "model.pt"),
        licence="Apache-2.0",
        megabytes=9,
        parallelism=Parallelism.THREADS,
    ),
    ModelInfo(
        name="funlangid",
        predictor="lidwh.predictors.adapters.funlangid:FunLangId",
        weights=GitHubWeights(
            "google-research/url-nlp",
            "452a21ad3dae5668c06ceeac21ff073e1e40f9be",
            ("fun_langid/fun_langid.py",),
        ),
        licence="CC-BY-4.0",
        megabytes=1,
        score="votes per 4-gram",
        gives_fractions=False,
    ),
)


def find_model(name: str) -> ModelInfo | None:
    """The entry that has this name, in any letter case."""
    return next((info for info in MODELS if info.name.lower() == name.lower()), None)
