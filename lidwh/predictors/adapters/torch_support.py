"""What the PyTorch models share."""

from collections.abc import Sequence

import torch

from lidwh.predictors.base import Guess


def best_device() -> torch.device:
    """A GPU or another accelerator if there is one, or else the processor."""
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def top_guesses(probabilities: torch.Tensor, labels: Sequence[str], k: int) -> list[list[Guess]]:
    """The best `k` labels of each row, with ties broken alike for any `k`."""
    # topk breaks a tie in one way for one guess, and in another for several.
    ranked = probabilities.sort(descending=True, stable=True)
    scores, indices = ranked.values[:, :k], ranked.indices[:, :k]
    return [
        [Guess(labels[index], score) for index, score in zip(*row, strict=True)]
        for row in zip(indices.tolist(), scores.tolist(), strict=True)
    ]
