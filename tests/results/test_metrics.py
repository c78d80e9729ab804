"""Every metric against scikit-learn, and against cases worked out by hand."""

import random

import numpy as np
import pytest
from sklearn import metrics

from lidwh import LidwhError
from tests.helpers import column, store_answers

GOLD = ["eng", "deu", "fra", "nld", "spa", "ita", "pol"]
ONLY_PREDICTED = ["sco", "fry"]
ABSTAINED = "-"


def random_case(seed):
    generator = random.Random(seed)
    languages = generator.sample(GOLD, generator.randint(2, len(GOLD)))
    gold = languages + generator.choices(
        [*languages, None, "und", "zxx"], k=generator.randint(5, 300)
    )
    can_emit = [*generator.sample(languages, len(languages) - 1), *ONLY_PREDICTED]
    skill = generator.random()
    answers = [
        label
        if label in can_emit and generator.random() < skill
        else generator.choice([*can_emit, None, "und", "zxx"])
        for label in gold
    ]
    texts = ["x" * generator.choice([0, 9, 10, 19, 20, 99, 100, 499, 500]) for _ in gold]
    return gold, answers, texts, can_emit


def scored(gold, answers):
    pairs = [
        (g, a if a in GOLD + ONLY_PREDICTED else ABSTAINED)
        for g, a in zip(gold, answers, strict=True)
    ]
    return map(np.array, zip(*[pair for pair in pairs if pair[0] in [*GOLD, "zxx"]], strict=True))


def average(true, predicted, labels, kind):
    return metrics.precision_recall_fscore_support(
        true, predicted, labels=sorted(labels), average=kind, zero_division=0
    )[:3]


@pytest.mark.parametrize(
    "seed", [*range(5), *(pytest.param(n, marks=pytest.mark.heavy) for n in range(5, 12))]
)
def test_every_metric_equals_scikit_learn(warehouse, seed):
    gold, answers, texts, can_emit = random_case(seed)
    store_answers(warehouse, gold, {"m": answers}, texts=texts, can_emit=can_emit)
    true, predicted = scored(gold, answers)
    languages, is_scored = set(true) - {"zxx"}, true != "zxx"
    observed = sorted({*languages, *predicted} - {ABSTAINED})
    connection = warehouse.connect()

    def rows(query):
        return connection.sql(query).to_arrow_table().to_pylist()

    precision, recall, f1, support = metrics.precision_recall_fscore_support(
        true, predicted, labels=observed, zero_division=np.nan
    )
    matrices = metrics.multilabel_confusion_matrix(true, predicted, labels=observed)
    fpr = matrices[:, 0, 1] / matrices[:, 0].sum(axis=1)
    scores = rows("from language_scores order by language")
    assert [row["language"] for row in scores] == observed
    f1[support == 0] = np.nan  # As its recall is, so that the plain mean of f1 is macro F1.
    expected = {"precision": precision, "recall": recall, "f1": f1, "support": support, "fpr": fpr}
    for name, values in expected.items():
        found = np.array([row[name] for row in scores], float)
        np.testing.assert_allclose(found, values, atol=1e-12, err_msg=name)

    [board] = rows("from leaderboard join averages using (run_id)")
    expected = {
        "samples": is_scored.sum(),
        "languages": len(languages),
        "accuracy": metrics.accuracy_score(true[is_scored], predicted[is_scored]),
        "macro_f1_exact": average(true, predicted, languages, "macro")[2],
        "macro_f1_supported": average(true, predicted, languages & set(can_emit), "macro")[2],
        "micro_f1_gold_only": average(true, predicted, languages, "micro")[2],
        "mean_fpr": fpr[support > 0].mean(),
        "abstention_rate": np.mean(predicted[is_scored] == ABSTAINED),
        "unlabelled": gold.count(None) + gold.count("und"),
        "non_language": gold.count("zxx"),
    }
    for pattern, labels, kind in [
        ("macro_{}", languages, "macro"),
        ("macro_{}_observed", observed, "macro"),
        ("micro_{}", observed, "micro"),
    ]:
        names = map(pattern.format, ["precision", "recall", "f1"])
        expected |= zip(names, average(true, predicted, labels, kind), strict=True)
    assert {name: board[name] for name in expected} == pytest.approx(expected, abs=1e-12)

    assert rows("select avg(f1) as f1 from language_scores") == [
        {"f1": pytest.approx(expected["macro_f1"])}
    ]

    classes = [*observed, ABSTAINED, "zxx"]
    matrix = np.zeros((len(classes), len(classes)), int)
    for row in rows("from confusions"):
        cell = classes.index(row["gold"]), classes.index(row["predicted"] or ABSTAINED)
        matrix[cell] = row["samples"]
    assert (matrix == metrics.confusion_matrix(true, predicted, labels=classes)).all()

    lengths = np.array([len(text) for text, g in zip(texts, gold, strict=True) if g in GOLD])
    buckets = rows("from length_scores")
    assert sum(row["samples"] for row in buckets) == is_scored.sum()
    for row in buckets:
        longest = float(row["bucket"].partition("-")[2] or "inf")
        inside = (row["min_chars"] <= lengths) & (lengths <= longest)
        accuracy = metrics.accuracy_score(true[is_scored][inside], predicted[is_scored][inside])
        assert (row["samples"], row["accuracy"]) == (inside.sum(), pytest.approx(accuracy))

    # The row-level view agrees with the stored counts.
    [row] = rows("select avg(correct::int) as accuracy from predictions where gold <> 'zxx'")
    assert row["accuracy"] == pytest.approx(board["accuracy"])

    chosen = sorted(languages)[:2]
    [row] = rows(f"from leaderboard(only_languages := {list(map(str, chosen))})")
    assert row["macro_f1"] == pytest.approx(average(true, predicted, chosen, "macro")[2])
    [row] = rows(f"from leaderboard(min_support := {int(support.max())})")
    largest = np.array(observed)[support == support.max()]
    assert row["macro_f1"] == pytest.approx(average(true, predicted, largest, "macro")[2])


def board(warehouse, gold, answers, **options):
    store_answers(warehouse, gold.split(), {"m": answers.split()})
    return warehouse.leaderboard(**options).to_pylist()[0]


def test_macro_f1_is_the_mean_of_f1(warehouse):
    row = board(warehouse, "eng eng eng deu deu fra", "eng eng sco deu eng fra")
    assert (row["macro_f1"], row["macro_f1_observed"]) == pytest.approx((7 / 9, 7 / 12))


def test_micro_counts_every_prediction(warehouse):
    row = board(warehouse, "eng eng eng eng", "eng eng sco sco")
    assert (row["accuracy"], row["micro_precision"], row["micro_f1"]) == (0.5, 0.5, 0.5)
    assert row["micro_f1_gold_only"] == pytest.approx(2 / 3)


def test_both_false_positive_rates(warehouse):
    board(warehouse, "eng deu deu deu deu", "eng eng deu nld nld")
    query = "select [fpr, fpr_commonlid] from language_scores where language = 'eng'"
    assert column(warehouse, query) == [[0.25, 0.5]]


def test_naming_a_language_for_non_language_is_a_false_positive(warehouse):
    row = board(warehouse, "eng zxx zxx zxx zxx", "eng und zxx un eng")
    assert (row["samples"], row["macro_f1"], row["false_alarm_rate"]) == (
        1,
        pytest.approx(2 / 3),
        0.25,
    )
    assert warehouse.leaderboard(other_rows=False)["macro_f1"].to_pylist() == [1]
    correct = column(warehouse, "select correct from predictions order by sample_id")
    assert correct == [True, True, True, True, False]


def test_an_unsupported_language_still_gives_false_positives(warehouse):
    row = board(warehouse, "rus uzn_Cyrl", "ru ru")
    assert row["macro_f1_supported"] == pytest.approx(2 / 3)


def test_a_dataset_with_no_labels_has_no_rank(warehouse):
    with pytest.raises(LidwhError, match="no gold labels"):
        board(warehouse, "und und", "eng deu")


@pytest.mark.parametrize(
    ("gold", "answers", "exact", "aligned", "macrolanguage"),
    [
        ("nob", "nor", "0", "1", "1"),
        ("cmn", "zho", "0", "1", "1"),
        ("ara", "arb", "0", "1", "1"),
        ("hrv", "srp", "0", "0", "1"),
        ("yue", "zho", "0", "0", "1"),
        ("cmn yue", "zh zh", "00", "10", "11"),
        ("zho cmn", "cmn zho", "00", "00", "11"),
        ("msa ind", "ind ind", "01", "01", "11"),
        ("twi fat", "ak ak", "00", "10", "11"),
        ("fil", "tl", "0", "1", "1"),
        ("tgl", "fil", "0", "1", "1"),
        ("tgl fil", "fil fil", "01", "01", "01"),
        ("nob other other", "no eng und", "010", "110", "110"),
        ("spam ham", "SPAM spam", "10", "10", "10"),
    ],
)
def test_matchings(warehouse, gold, answers, exact, aligned, macrolanguage):
    store_answers(warehouse, gold.split(), {"m": answers.split()})
    connection = warehouse.connect()
    for matching, marks in {
        "exact": exact,
        "aligned": aligned,
        "macrolanguage": macrolanguage,
    }.items():
        query = (
            "select string_agg(correct::int, '' order by sample_id) from predictions(matching := ?)"
        )
        assert connection.execute(query, [matching]).fetchall() == [(marks,)]
        query = "select accuracy from leaderboard(matching := ?)"
        assert connection.execute(query, [matching]).fetchall() == [
            (marks.count("1") / len(marks),)
        ]


def test_the_leaderboard_shows_exact_beside_aligned(warehouse):
    row = board(warehouse, "cmn eng", "zh en")
    assert (row["macro_f1"], row["macro_f1_exact"], row["macro_f1_supported"]) == (1, 0.5, 1)
