"""What lidwh is measured against. Each runs as a process of its own, and imports no lidwh."""

import json
import sys
import time
from collections import deque
from functools import partial

import pyarrow.parquet as pq


def commonlid(data, out):
    """Its evaluator with its defaults. It takes gold labels as they are, so they are ISO 639-3."""
    import datasets
    from commonlid.core.lid_dataset import LIDDataset
    from commonlid.evaluation.evaluator import Evaluator
    from commonlid.models.cld2 import CLD2Model

    class Local(LIDDataset):
        dataset_id, text_column, target_column = "local", "text", "language"

        def _fetch(self):
            return datasets.Dataset(pq.read_table(data))

    Evaluator([CLD2Model()], [Local()], out).run()


def _loop(call, data, kept):
    texts = pq.read_table(data)["text"].to_pylist()
    started = time.perf_counter()
    # Keeping the answers costs a fast library time, so a loop that is only timed drops them.
    answers = deque(map(call, texts), maxlen=None if kept == "keep" else 0)
    print(json.dumps({"seconds": time.perf_counter() - started, "answers": list(answers)}))


def cld2(data, kept):
    import pycld2

    _loop(lambda text: pycld2.detect(text, isPlainText=True)[2][0][1], data, kept)


def pyfranc(data, kept):
    from pyfranc import franc

    _loop(lambda text: franc.lang_detect(text)[0][0], data, kept)


def fasttext(data, kept, model):
    import fasttext

    _loop(fasttext.load_model(model).predict, data, kept)


def _batch(call, data):
    """Processor seconds for one call with all the texts, which must have no line breaks."""
    texts = pq.read_table(data)["text"].to_pylist()
    call(texts[:1])
    started = time.process_time()
    labels = call(texts)[0]
    seconds = time.process_time() - started
    print(json.dumps({"seconds": seconds, "answers": [each[0] for each in labels]}))


def fasttext_new(data, model):
    import fasttext_new

    _batch(partial(fasttext_new.load_model(model).predict_batch, k=1, threads=1), data)


def fasttext_turbo(data, model):
    import fasttext  # The fork installs itself under the library's name.

    _batch(fasttext.load_model(model).predict, data)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
