"""Trains a model of each kind on ./lines.txt. Run by a Python whose fastText can train."""

import fasttext

USUAL = {"minn": 2, "maxn": 5, "dim": 16, "bucket": 10_000, "minCount": 2, "lr": 0.8, "epoch": 8}
# How each is trained, and how it is quantised.
KINDS = {
    "softmax": ({}, None),
    "hierarchical": ({"loss": "hs"}, None),
    "one-vs-all": ({"loss": "ova"}, None),
    "negative-sampling": ({"loss": "ns", "lr": 0.3}, None),
    "word-ngrams": ({"wordNgrams": 3, "minn": 1, "maxn": 3, "dim": 10}, None),
    "words-only": ({"minn": 0, "maxn": 0}, None),
    "quantised": ({"bucket": 2000}, {"dsub": 3}),
    "pruned": ({"loss": "ova", "wordNgrams": 2}, {"cutoff": 2000, "qnorm": True}),
    "quantised-output": ({}, {"cutoff": 2000, "qnorm": True, "qout": True}),
}

if __name__ == "__main__":
    for name, (training, quantising) in KINDS.items():
        model = fasttext.train_supervised(
            "lines.txt", thread=1, seed=1, verbose=0, **USUAL | training
        )
        if quantising:
            model.quantize(input="lines.txt", **quantising)
        model.save_model(f"{name}.bin")
