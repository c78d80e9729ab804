"""What is known about each model without loading it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

Option = bool | int | float | str


@dataclass(frozen=True, kw_only=True)
class ModelInfo:
    name: str
    predictor: str  # "module:Class", imported only when the model runs
    packages: tuple[str, ...]  # Their versions are part of a run's identity.
    source: str
    licence: str
    score: str  # What the score means.
    trained_on: tuple[str, ...] = ()
    options: Mapping[str, Option] = field(default_factory=dict)  # name -> default
    preprocessing: tuple[str, ...] = ("nfc",)
    label_source: str | None = None  # A key of CORRECTIONS; None recognises it from the labels.


FASTTEXT_FILE = ModelInfo(
    name="FILE.bin",
    predictor="lidwh.predictors.fasttext:FastText",
    packages=("fasttext-predict",),
    source="your own fastText classifier",
    licence="unknown",
    score="probability",
    options={"threshold": 0.0},
)

MODELS = (
    ModelInfo(
        name="cld2",
        predictor="lidwh.predictors.cld2:Cld2",
        packages=("pycld2",),
        source="pycld2",
        licence="Apache-2.0",
        score="share of the text",
        options={"best_effort": False},
        label_source="cld2",
    ),
    ModelInfo(
        name="pyfranc",
        predictor="lidwh.predictors.franc:Franc",
        packages=("pyfranc",),
        source="pyfranc",
        licence="MIT",
        score="always 1",
        trained_on=("udhr", "udhr_excerpts"),
        label_source="pyfranc",
    ),
)


def find_model(name: str) -> ModelInfo | None:
    return next((info for info in MODELS if info.name.lower() == name.lower()), None)
