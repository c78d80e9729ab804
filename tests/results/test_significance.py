"""Seeded simulations, and SciPy and scikit-learn as oracles."""

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import f1_score

from lidwh.results.resampling import group_tallies
from lidwh.results.stats.bootstrap import Spread, spread
from lidwh.results.stats.gate import Gate
from lidwh.results.stats.permutation import Pair, swap
from lidwh.results.stats.tallies import Counts, Tallies
from tests.helpers import by, cli, cli_rows, real_data, store_answers, write_csv

TRIALS = 1200


def cube(gold, said, groups, languages):
    """Counts by group and language. The answer `languages` is an abstention."""
    counts = np.zeros((3, groups.max() + 1, languages + 1))
    for layer, (column, weight) in enumerate([(gold, 1), (said, 1), (gold, gold == said)]):
        np.add.at(counts[layer], (groups, column), weight)
    return counts[..., :languages]


def tallies(counts):
    group, language = np.nonzero(counts.any(0))
    names = list(map(str, range(counts.shape[2])))
    return Tallies(group, language, Counts(*counts[:, group, language]), names)


def macro_f1(counts):
    totals = Counts(*counts.sum(1))
    return totals.f1[totals.support > 0].mean()


def interval(counts, seed):
    gold = counts[..., counts[0].any(0)]
    return spread([tallies(gold)], seed).interval(macro_f1(gold))


def swaps(a, b, seed=0):
    return swap([Pair(Counts(*a.sum(1)), tallies(b - a))], seed)[0]


def answer(generator, gold, chance, languages):
    wrong = (gold + generator.integers(1, languages + 1, len(gold))) % (languages + 1)
    return np.where(generator.random(len(gold)) < chance, gold, wrong)


@pytest.mark.parametrize("each", [5, 50])
def test_the_interval_covers_the_true_score_on_independent_rows(each):
    generator, languages = np.random.default_rng(0), 10
    skill = generator.uniform(0.5, 0.95, languages)

    def draw(rows, groups):
        gold = generator.integers(languages, size=rows)
        return cube(gold, answer(generator, gold, skill[gold], languages), groups, languages)

    truth, covered = macro_f1(draw(2_000_000, np.zeros(2_000_000, int))), 0
    for trial in range(TRIALS):
        counts = draw(languages * each, np.arange(languages * each))
        low, high = interval(counts, trial)
        covered += low <= truth <= high
    print(f"coverage at {each} rows a language: {covered / TRIALS:.3f}")
    assert 0.93 <= covered / TRIALS <= 0.97


@pytest.mark.parametrize("each", [1, 2, 3])
def test_the_interval_holds_where_every_language_has_a_row_or_two(each):
    generator, languages = np.random.default_rng(0), 60
    gold, skill = np.repeat(np.arange(languages), each), generator.uniform(0.6, 0.95, languages)
    said = (answer(generator, gold, skill[gold], languages) for _ in range(TRIALS // 3))
    draws = [cube(gold, answers, np.arange(len(gold)), languages) for answers in said]
    mean = np.mean(list(map(macro_f1, draws)))
    covered = np.mean([low <= mean <= high for low, high in map(interval, draws, range(TRIALS))])
    print(f"coverage at exactly {each} rows a language: {covered:.3f}")
    assert 0.92 <= covered < 1


@pytest.mark.parametrize("model", ["cld2", pytest.param("lid.176", marks=pytest.mark.heavy)])
def test_the_interval_covers_the_true_score_on_30_news_articles(warehouse, lid176, model):
    """Articles are drawn with replacement, since 30 are a quarter of all that there are."""
    warehouse.ingest(lid176 if model == "lid.176" else model, real_data("news.parquet"))
    with warehouse._scope() as scope:
        [(_, whole)] = group_tallies(scope, scope.runs)
    groups, rows = np.unique(whole.group, return_inverse=True)
    counts = np.zeros((3, len(groups), len(whole.languages)))
    np.add.at(counts, (slice(None), rows, whole.language), whole.counts)
    truth, generator, covered = macro_f1(counts), np.random.default_rng(0), 0
    assert (len(groups), truth) == (
        123,
        pytest.approx(warehouse.leaderboard()["macro_f1"][0].as_py()),
    )
    for trial in range(TRIALS // 2):
        drawn = counts[:, generator.integers(123, size=30)]
        low, high = interval(drawn, trial)
        covered += low <= truth <= high
    print(f"coverage on 30 articles, {model}: {covered / (trial + 1):.3f}")
    assert 0.9 <= covered / (trial + 1) <= 0.98


@pytest.mark.parametrize(
    ("name", "sizes", "group_size"),
    [
        ("independent rows", [30] * 6, 1),
        ("one-row languages", [1] * 40 + [100, 100], 1),
        ("grouped rows", [60] * 6, 10),
        ("a group for each language", [10] * 30, 10),
    ],
)
def test_equal_models_are_seldom_separated(name, sizes, group_size):
    generator, languages = np.random.default_rng(0), len(sizes)
    gold = np.repeat(np.arange(languages), sizes)
    groups, separated, failed = np.arange(len(gold)) // group_size, 0, 0
    for trial in range(TRIALS):
        # Each model has good and bad groups of its own.
        chances = generator.beta(2, 0.5, (2, groups.max() + 1))[:, groups]
        a, b = (
            cube(gold, answer(generator, gold, x, languages), groups, languages) for x in chances
        )
        drawn = swaps(a, b, trial)
        gate = Gate.over([[drawn]])
        separated += drawn.p_value < 0.05
        failed += gate.fails_overall(drawn) or gate.fails_language(drawn.drops.max())
    print(f"{name}: separated {separated / TRIALS:.3f}, gate {failed / TRIALS:.3f}")
    assert 0.02 < separated / TRIALS <= 0.07 and 0 < failed / TRIALS <= 0.07


def test_the_paired_test_is_scipys_permutation_test():
    generator = np.random.default_rng(1)
    gold, groups = np.arange(40) % 4, np.arange(40) // 4
    said = np.array([answer(generator, gold, chance, 4) for chance in (0.8, 0.55)])

    def difference(first, second):
        """Each side holds, for each group, the model whose answers it takes."""
        sides = (said[side[groups].astype(int), np.arange(40)] for side in (second, first))
        return np.subtract(*(f1_score(gold, x, labels=range(4), average="macro") for x in sides))

    oracle = stats.permutation_test(
        (np.zeros(10), np.ones(10)), difference, permutation_type="samples"
    )
    found = swaps(*(cube(gold, each, groups, 4) for each in said))
    assert (found.differences[0], found.p_value) == pytest.approx((oracle.statistic, oracle.pvalue))


def test_the_spread_is_that_of_resampling_rows():
    generator = np.random.default_rng(0)
    gold = generator.integers(4, size=200)
    said = answer(generator, gold, 0.7, 4)
    draws = (generator.integers(200, size=200) for _ in range(400))
    scores = [f1_score(gold[rows], said[rows], labels=range(4), average="macro") for rows in draws]
    found = spread([tallies(cube(gold, said, np.arange(200), 4))], 0)
    assert found == pytest.approx((np.std(scores), 200), rel=0.12)


@pytest.mark.parametrize("groups", [2, 3, 4.5, 30, 1000])
def test_few_groups_widen_the_interval_by_students_t(groups):
    assert Spread(1, groups).margin == pytest.approx(stats.t.ppf(0.975, groups - 1), rel=1e-3)


def test_no_error_in_a_few_rows_is_no_certainty():
    assert Spread(0, 20).interval(1) == (pytest.approx(0.82, abs=0.01), 1)


def test_one_changed_row_separates_nothing(warehouse):
    gold = ["en", "de"] * 100 + ["fr"]
    store_answers(warehouse, gold, {"a": gold, "b": [*gold[:-1], "en"]})
    result = warehouse.compare("a", "b")
    assert (result.p_value, result.verdict, result.is_regression) == (1, "level with", False)
    assert result.low < result.difference < 0 <= result.high
    assert result.untested == ["fra"] and "Too few rows to be tested: fra" in result.summary()
    assert all(warehouse.leaderboard()["tied_with_best"].to_pylist())


@pytest.mark.parametrize(("rows", "tolerance", "noise"), [(5, 0, 0), (12, 0.01, 0), (12, 0.01, 90)])
def test_a_lost_language_fails_the_gate_among_200(warehouse, rows, tolerance, noise):
    """With `noise`, so many other languages each gain or lose a row."""
    gold = [f"class{n}" for n in range(1, 200) for _ in range(12)] + ["cy"] * rows
    a, b = list(gold), gold[:-rows] + ["class1"] * rows
    for n in range(noise):
        (a if n % 2 else b)[12 * (n + 5)] = None
    store_answers(warehouse, gold, {"a": a, "b": b})
    [result] = cli_rows(
        "compare", "a", "b", "--fail-on-regression", "--tolerance", tolerance, status=3
    )
    assert "cym" in result["regressed"] and set(result["regressed"]) <= {"cym", "class1"}
    assert not warehouse.compare("b", "a", tolerance=tolerance).is_regression


def test_one_wrong_answer_for_another_leaves_the_test_exact(warehouse):
    gold = ["en"] * 46 + ["de"] * 10
    a, b = (["fr"] * 40 + gold[40:], ["nl"] * 40 + [None] * 6 + gold[46:])
    store_answers(warehouse, gold, {"a": a, "b": b})
    assert warehouse.compare("a", "b").p_value == 2 / 2**6


def import_pair(warehouse, rows, **options):
    """Rows of (gold, group, A's answer, B's answer)."""
    for place, model in enumerate("ab", 2):
        table = [(row[0], row[1], row[place]) for row in rows]
        path = write_csv(f"{model}.csv", table, ["gold", "document", "prediction"])
        warehouse.import_results(path, dataset="d", **options if model == "a" else {})


def test_rows_of_one_document_count_once(warehouse):
    rows = [("en", f"d{n}", "en", "en") for n in range(20)] + [("de", "d0", "de", "de")]
    rows += [("en", "bad", "en", "")] * 40 + [("de", "good", "", "de")]
    import_pair(warehouse, rows)
    grouped = warehouse.compare("a", "b")
    assert (grouped.p_value, grouped.is_regression) == (1, False)
    assert "by=group" in grouped.signature
    import_pair(warehouse, rows, group_column="none")
    assert warehouse.compare("a", "b").regressed == ["eng"]


def test_a_language_in_one_document_can_still_be_lost(warehouse):
    import_pair(
        warehouse, [("en", f"d{n}", "en", "en") for n in range(9)] + [("cy", "x", "cy", "")] * 5
    )
    assert warehouse.compare("a", "b").regressed == ["cym"]


def test_copies_of_a_text_count_once(warehouse):
    gold, said = ["en", "de"] * 20, ["en", "de", "en", "en"] * 10
    texts = [f"text {n}" for n in range(40)]
    store_answers(warehouse, gold, {"m": said}, texts=texts, dataset="once")
    store_answers(warehouse, gold * 9, {"m": said * 9}, texts=texts * 9, dataset="copied")
    lows = by(warehouse.leaderboard(), "dataset", "macro_f1_low")
    assert lows["copied"] == pytest.approx(lows["once"])


def test_a_group_column_can_be_named(warehouse):
    rows = [(f"this is the English sentence number {n}", "en", n // 5, n % 2) for n in range(10)]
    write_csv("d.csv", rows, ["text", "lang", "Speaker ID", "article"])
    assert "by=article" in cli("ingest", "-m", "cld2", "-d", "d.csv").stdout
    named = ["ingest", "-m", "cld2", "-d", "d.csv", "--group-column"]
    assert "by=speaker id" in cli(*named, "speaker_id", "--limit", 8).stdout
    assert "by=speaker id" in warehouse.compare("cld2", "pyfranc", "d").signature
    assert "has no column 'nope'" in cli(*named, "nope", status=1).stderr


def test_one_gate_for_several_datasets_and_a_floor(warehouse):
    gold = ["en", "de"] * 30
    store_answers(warehouse, gold, {"a": gold, "b": gold}, dataset="same")
    store_answers(warehouse, gold, {"a": gold, "b": [None] * 2 + gold[2:]}, dataset="near")
    store_answers(warehouse, gold, {"a": gold, "b": ["en"] * 60}, dataset="worse")
    gate = ["compare", "a", "b", "--fail-on-regression", "-d", "same", "-d", "near"]
    assert [row["dataset"] for row in cli_rows(*gate)] == ["same", "near"]
    assert "On worse, b is worse than a" in cli(*gate, "-d", "worse", status=3).stdout
    floor = cli("compare", "a", "b", "-d", "near", "--min-f1", 0.99, "--format", "csv", status=3)
    assert "below the floor in: deu, eng" in floor.stderr
    assert not warehouse.compare("a", "b", ["same", "near"], min_f1=0.98).is_regression
