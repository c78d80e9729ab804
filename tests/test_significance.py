"""Seeded simulations, and SciPy and scikit-learn as oracles."""

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import f1_score

from lidwh.results.bootstrap import Z_95, Cells, macro_f1_deviation
from lidwh.results.significance import f1_drop_p_value

TRIALS = 300


def model(generator, languages):
    """The chance of each answer, for each gold language. The last column is an abstention."""
    errors = generator.dirichlet(np.full(languages + 1, 0.3), languages)
    skill = generator.uniform(0.5, 0.95, (languages, 1))
    return skill * np.eye(languages, languages + 1) + (1 - skill) * errors


def macro_f1(matrix):
    support = matrix.sum(1)
    f1 = 2 * np.diag(matrix) / np.maximum(support + matrix.sum(0)[:-1], 1e-12)
    return f1[support > 0].mean()


def deviation(counts, seed):
    gold, *predicted = np.argwhere(counts).T.astype(str)
    cells = Cells(gold, predicted, [each == gold for each in predicted], counts[counts > 0])
    present = sorted(set(gold))
    return macro_f1_deviation(cells, [present] * (counts.ndim - 1), seed)


@pytest.mark.parametrize(("languages", "each"), [(10, 5), (10, 50)])
def test_the_interval_covers_the_true_score(languages, each):
    generator = np.random.default_rng(0)
    chances = model(generator, languages) / languages
    covered = 0
    for trial in range(TRIALS):
        counts = generator.multinomial(languages * each, chances.ravel()).reshape(chances.shape)
        covered += abs(macro_f1(counts) - macro_f1(chances)) <= Z_95 * deviation(counts, trial)
    print(f"coverage at {each} samples a language: {covered / TRIALS:.3f}")
    assert 0.92 <= covered / TRIALS <= 0.99


def test_the_paired_test_seldom_rejects_equal_models():
    generator, languages = np.random.default_rng(0), 6
    chances = model(generator, languages)
    # The two agree on half of the rows, and otherwise answer independently.
    joint = chances[:, :, None] * (chances[:, None, :] + np.eye(languages + 1)) / 2 / languages
    rejected = 0
    for trial in range(TRIALS):
        counts = generator.multinomial(languages * 30, joint.ravel()).reshape(joint.shape)
        difference = macro_f1(counts.sum(1)) - macro_f1(counts.sum(2))
        rejected += abs(difference) > Z_95 * deviation(counts, trial)
    print(f"rejections: {rejected / TRIALS:.3f}")
    assert 0 < rejected / TRIALS <= 0.07


def test_resampling_cells_is_resampling_rows():
    generator = np.random.default_rng(0)
    counts = generator.multinomial(200, (model(generator, 4) / 4).ravel()).reshape(4, 5)
    rows = np.repeat(np.argwhere(counts), counts[counts > 0], 0)
    draws = (rows[generator.integers(200, size=200)].T for _ in range(400))
    scores = [f1_score(gold, said, labels=range(4), average="macro") for gold, said in draws]
    assert deviation(counts, 0) == pytest.approx(np.std(scores), rel=0.12)


def test_a_drop_in_f1_against_an_exact_test():
    exact = stats.binomtest(5000, 9800, alternative="greater").pvalue
    assert f1_drop_p_value(0.8, 4800, 5000, 0, 0) == pytest.approx(exact, rel=0.05)
    assert f1_drop_p_value(0.5, 0, 1, 0, 0) > 0.05
