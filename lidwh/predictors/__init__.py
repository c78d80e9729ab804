"""Text to raw guesses. A predictor knows nothing of label mapping or storage."""

from lidwh.predictors.base import Guess, Predictor

__all__ = ["Guess", "Predictor"]
