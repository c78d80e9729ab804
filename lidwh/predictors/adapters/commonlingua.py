"""CommonLingua: convolutions and one attention layer over a text's bytes."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from lidwh.predictors.adapters.torch_support import best_device, top_guesses
from lidwh.predictors.base import Guess

_PADDING = 256
_HEADS = 4
_BATCH_TEXTS = 32


class CommonLingua:
    """CommonLingua's network over bytes, in PyTorch."""

    def __init__(self, path: Path) -> None:
        self._device = best_device()
        # weights_only: a pickle may otherwise run any code.
        checkpoint = torch.load(path, map_location=self._device, weights_only=True)
        self._weights = {name: w.float() for name, w in checkpoint["model_state_dict"].items()}
        self._labels = sorted(checkpoint["lang2idx"], key=checkpoint["lang2idx"].get)
        self._length = checkpoint["max_len"]

    def labels(self) -> frozenset[str]:
        return frozenset(self._labels)

    def predict(self, texts: Sequence[str], k: int = 1) -> list[list[Guess]]:
        # Attention sees the padding, so every text is padded to the full length, as in training.
        encoded = (text[: self._length].encode(errors="replace")[: self._length] for text in texts)
        rows = [[*row, *[_PADDING] * (self._length - len(row))] for row in encoded]
        rankings = []
        for start in range(0, len(rows), _BATCH_TEXTS):
            with torch.inference_mode():
                ids = torch.tensor(rows[start : start + _BATCH_TEXTS], device=self._device)
                rankings += top_guesses(self._logits(ids).softmax(-1), self._labels, k)
        return rankings

    def _logits(self, ids: Tensor) -> Tensor:
        x = self._weights["embed.weight"][ids] + self._trigrams(ids)
        for layer in ("conv_layers.0", "conv_layers.1", "conv_layers.2"):
            x = self._feed_forward(layer, x + self._convolve(layer, x))
        x = self._feed_forward("attn_layers.0", x + self._attend("attn_layers.0", x))
        is_text = (ids != _PADDING).unsqueeze(-1)
        mean = (self._norm("final_norm", x) * is_text).sum(1) / is_text.sum(1).clamp(min=1)
        return self._linear("head.3", functional.gelu(self._linear("head.0", mean)))

    def _trigrams(self, ids: Tensor) -> Tensor:
        table = self._weights["ngram_embed.embed.weight"]
        b = functional.pad(ids.clamp(max=255), (0, 2))
        rows = (b[:, :-2] * 257**2 + b[:, 1:-1] * 257 + b[:, 2:]) % len(table)
        return self._linear("ngram_proj", table[rows])

    def _convolve(self, layer: str, x: Tensor) -> Tensor:
        kernel, bias = self._weights[f"{layer}.conv.weight"], self._weights[f"{layer}.conv.bias"]
        channels = self._norm(f"{layer}.norm1", x).transpose(1, 2)
        padded = functional.pad(channels, (kernel.shape[-1] - 1, 0))
        return functional.silu(torch.conv1d(padded, kernel, bias, groups=len(kernel))).mT

    def _attend(self, layer: str, x: Tensor) -> Tensor:
        projected = self._linear(f"{layer}.qkv", self._norm(f"{layer}.norm1", x))
        q, k, v = projected.unflatten(-1, (3, _HEADS, -1)).permute(2, 0, 3, 1, 4)
        mixed = functional.scaled_dot_product_attention(_rotate(q), _rotate(k), v)
        return self._linear(f"{layer}.out_proj", mixed.transpose(1, 2).flatten(2))

    def _feed_forward(self, layer: str, x: Tensor) -> Tensor:
        h = self._norm(f"{layer}.norm2", x)
        gate = functional.silu(self._linear(f"{layer}.ffn_gate", h))
        return x + self._linear(f"{layer}.ffn_down", gate * self._linear(f"{layer}.ffn_up", h))

    def _linear(self, name: str, x: Tensor) -> Tensor:
        weight, bias = self._weights[f"{name}.weight"], self._weights.get(f"{name}.bias")
        return functional.linear(x, weight, bias)

    def _norm(self, name: str, x: Tensor) -> Tensor:
        weight, bias = self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]
        return functional.layer_norm(x, weight.shape, weight, bias)


def _rotate(x: Tensor) -> Tensor:
    """Rotary positions: each dimension of the first half pairs with one of the second."""
    a, b = x.chunk(2, -1)
    positions, half = a.shape[-2:]
    speeds = 10_000 ** (-torch.arange(half, device=x.device) / half)
    angles = torch.arange(positions, device=x.device).unsqueeze(1) * speeds
    return torch.cat([a * angles.cos() - b * angles.sin(), b * angles.cos() + a * angles.sin()], -1)
