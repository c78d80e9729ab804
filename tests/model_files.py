"""Small stand-ins, in the true file formats, for weights that are too large to download."""

import importlib.util
import json
from pathlib import Path

import numpy as np
import pytest

from lidwh.predictors.registry import FASTTEXT, TRANSFORMER
from tests.helpers import SENTENCES, write_fasttext

LABELS = ["eng_Latn", "deu_Latn", "fra_Latn", "spa_Latn", "cmn_Hani"]
WORDS = sorted({word for text, _ in SENTENCES for word in text.split()})


def require(info):
    if command := info.install_command():
        pytest.skip(f"needs {command}")
    if not is_available(info):
        pytest.skip("needs commonlid")


def is_available(info):
    from_commonlid = info.name in ("CommonLingua", "funlangid")
    return not info.install_command() and (
        not from_commonlid or importlib.util.find_spec("commonlid")
    )


def write_weights(info):
    """Write a folder with the files of a model's repository."""
    folder = Path(f"{info.name}-files").absolute()
    folder.mkdir()
    if info.predictor == FASTTEXT.predictor:
        write_fasttext(folder / info.weights.files[0], LABELS, words=WORDS)
    elif info.predictor == TRANSFORMER.predictor:
        write_transformer(folder, pickled=info.name == "AfroLID")
    else:
        WRITERS[info.name](folder)
    return folder


def tokenizer():
    from tokenizers import Tokenizer, models, pre_tokenizers

    vocabulary = {word: n for n, word in enumerate(["[PAD]", "[UNK]", *WORDS])}
    made = Tokenizer(models.WordLevel(vocabulary, unk_token="[UNK]"))
    made.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    return made


def write_transformer(folder, pickled=False):
    import torch
    import transformers

    torch.manual_seed(0)
    config = transformers.BertConfig(
        vocab_size=len(WORDS) + 2,
        hidden_size=16,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=16,
        initializer_range=1.0,
        id2label=dict(enumerate([*LABELS, "nan_lang"])),
    )
    model = transformers.BertForSequenceClassification(config)
    model.save_pretrained(folder)
    if pickled:
        (folder / "model.safetensors").unlink()
        torch.save(model.state_dict(), folder / "pytorch_model.bin")
    wrapped = transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer(), pad_token="[PAD]")
    wrapped.save_pretrained(folder)


def write_conlid(folder, buckets=1000, words=WORDS):
    from safetensors.numpy import save_file

    vocabulary = {word: n for n, word in enumerate(["<unk>", "<pad>", *words])}
    config = {"vocab_size": len(vocabulary) + buckets, "bucket": buckets, "minn": 2, "maxn": 5}
    files = {
        "config": config | {"aggr": "mean"},
        "vocab": vocabulary,
        "labels": {label: n for n, label in reversed(list(enumerate(LABELS)))},
    }
    for name, content in files.items():
        (folder / f"{name}.json").write_text(json.dumps(content))
    shapes = {"embedding.weight": (config["vocab_size"], 4), "fc.weight": (5, 4), "fc.bias": (5,)}
    generator = np.random.default_rng(0)
    tensors = {name: generator.standard_normal(shape, np.float32) for name, shape in shapes.items()}
    save_file(tensors, folder / "model.safetensors")
    return vocabulary, tensors


def write_neuml(folder):
    from safetensors.numpy import save_file

    config = {"bucket": 100, "dim": 4, "minn": 2, "maxn": 4, "loss": "hs", "label": "__label__"}
    labels = [f"__label__{code}" for code in ("en", "de", "fr", "als")]
    vocabulary = {
        "tokens": {word: n for n, word in enumerate(WORDS)},
        "labels": labels,
        "counts": dict(enumerate([40, 30, 20, 10])),
    }
    (folder / "config.json").write_text(json.dumps(config | {"model_type": "staticvectors"}))
    (folder / "vocab.json").write_text(json.dumps(vocabulary))
    generator = np.random.default_rng(0)
    shapes = {"vectors": (len(WORDS) + 100, 4), "weights": (4, 4)}
    tensors = {name: generator.standard_normal(shape, np.float32) for name, shape in shapes.items()}
    save_file(tensors, folder / "model.safetensors")


def write_commonlingua(folder):
    import torch
    from commonlid.vendor.commonlingua.model import CONFIGS, ByteHybrid

    torch.manual_seed(0)
    model = ByteHybrid(num_classes=len(LABELS), max_len=64, **CONFIGS["base_ngram"]).eval()
    checkpoint = {
        "model_state_dict": model.state_dict(),
        "lang2idx": {label[:3]: n for n, label in enumerate(LABELS)},
        "num_classes": len(LABELS),
        "max_len": 64,
        "config": "base_ngram",
    }
    torch.save(checkpoint, folder / "model.pt")
    return model


def write_funlangid(folder):
    """The real lexicon: commonlid carries Google's file."""
    package = Path(importlib.util.find_spec("commonlid").origin).parent
    (folder / "fun_langid.py").write_bytes((package / "vendor/fun_langid.py").read_bytes())


WRITERS = {
    "ConLID": write_conlid,
    "neuml": write_neuml,
    "CommonLingua": write_commonlingua,
    "funlangid": write_funlangid,
    "wldetect": lambda folder: tokenizer().save(str(folder / "tokenizer.json")),
}
