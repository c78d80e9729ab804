"""Finds wrong labels with Cleanlab, from classifiers that are trained on the rows themselves."""

import logging
import unicodedata
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from cleanlab.filter import find_label_issues
from numpy.typing import NDArray
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
from sklearn.linear_model import SGDClassifier
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from lidwh.curation.encoders import Encoder
from lidwh.curation.recipe import Audit
from lidwh.curation.workspace import verdict_table
from lidwh.errors import listing

log = logging.getLogger(__name__)

ROWS_A_PART = 100_000

_LEAST_ROWS = 20
_FEATURES = 2**16
_CHARACTERS = 1000
# Cleanlab alone also names many right rows of close languages, such as Bosnian and Croatian.
# Those are near ties; a wrong label is not.
_LEAST_ODDS = 20
# A classifier may only prefer another language if it tells the two apart on this share of the
# label's own rows. Otherwise Xiang would lose nearly all its rows to Mandarin.
_TOLD_APART = 0.6


def judge_labels(
    rows: pa.Table, options: Audit, seed: int, encoder: Encoder | None = None
) -> pa.Table:
    """A row is suspect if any setting finds it so."""
    sizes = Counter(rows["gold"].to_pylist())
    languages = sorted(language for language, size in sizes.items() if size >= _LEAST_ROWS)
    languages = languages if len(languages) > 1 else []
    skipped = sorted(sizes.keys() - languages)
    if skipped and rows["part"][0].as_py() == 0:  # Every part skips the same ones.
        log.warning(
            f"The audit needs two languages of {_LEAST_ROWS} rows or more. "
            f"These are not audited: {listing(skipped)}."
        )
    if not languages:
        return verdict_table({})
    numbers = {language: number for number, language in enumerate(languages)}
    records = [record for record in rows.to_pylist() if record["gold"] in numbers]
    labels = np.array([numbers[record["gold"]] for record in records])
    texts = [unicodedata.normalize("NFC", record["text"][:_CHARACTERS]) for record in records]
    parents = {record["gold"]: record["macrolanguage"] for record in records}

    verdicts: dict[int, tuple[str, str | None]] = {}
    for setting, probabilities in _out_of_sample(texts, labels, options, seed, encoder):
        for place in _suspects(labels, probabilities):
            gold, better = records[place]["gold"], languages[probabilities[place].argmax()]
            # One source's zho is another's cmn, and both are right.
            is_kin = parents[gold] == better or parents[better] == gold
            if records[place]["is_judged"] and not is_kin:
                detail = f"looks like {better} to {setting}"
                verdicts.setdefault(records[place]["row_id"], ("suspect_label", detail))
    return verdict_table(verdicts)


def _out_of_sample(
    texts: list[str], labels: NDArray[np.int64], options: Audit, seed: int, encoder: Encoder | None
) -> Iterator[tuple[str, NDArray[np.float64]]]:
    logistic = SGDClassifier("log_loss", alpha=3e-6, max_iter=3, tol=None, random_state=seed)
    settings = {
        "short-ngrams": ((1, 3), MultinomialNB(alpha=0.01, fit_prior=False)),
        "logistic": ((1, 3), logistic),
        "long-ngrams": ((2, 4), MultinomialNB(alpha=0.03, fit_prior=False)),
    }
    folds = StratifiedKFold(options.folds, shuffle=True, random_state=seed)
    made_for, features = None, None
    for setting, (sizes, classifier) in settings.items():
        if setting in options.settings:
            if sizes != made_for:
                made_for, features = sizes, _ngram_features(texts, sizes)
            found = cross_val_predict(
                classifier, features, labels, cv=folds, method="predict_proba"
            )
            yield setting, found
    if encoder:
        vectors = np.asarray(encoder.encode(texts), np.float32)
        linear = make_pipeline(StandardScaler(), LinearDiscriminantAnalysis("lsqr", shrinkage=0.1))
        yield (
            "the encoder",
            cross_val_predict(linear, vectors, labels, cv=folds, method="predict_proba"),
        )


def _ngram_features(texts: list[str], sizes: tuple[int, int]) -> Any:
    hasher = HashingVectorizer(
        analyzer="char_wb",
        ngram_range=sizes,
        n_features=_FEATURES,
        alternate_sign=False,
        norm=None,
        dtype=np.float32,
    )
    return TfidfTransformer(sublinear_tf=True).fit_transform(hasher.transform(texts))


def _suspects(labels: NDArray[np.int64], probabilities: NDArray[np.float64]) -> NDArray[np.intp]:
    # Its worker processes would each need a copy of the probabilities.
    issues = find_label_issues(labels, probabilities, n_jobs=1)
    of_label = probabilities[np.arange(len(labels)), labels]
    suspects = np.flatnonzero(issues & (_LEAST_ODDS * of_label < probabilities.max(axis=1)))
    told_apart = np.array(
        [
            np.mean(of_label[own, None] > _LEAST_ODDS * probabilities[own], axis=0)
            for own in (labels == label for label in range(probabilities.shape[1]))
        ]
    )
    shares = told_apart[labels[suspects], probabilities[suspects].argmax(axis=1)]
    return np.extract(shares > _TOLD_APART, suspects)
