"""datatrove's reader, LanguageFilter and writer, for a Python that has it and fasttext-new.

python datatrove_peer.py SHARDS OUT lid.176.ftz

The filter checks that fasttext-numpy2-wheel is installed too, though it is not used here.
"""

import sys

from datatrove.executor import LocalPipelineExecutor
from datatrove.pipeline.filters import LanguageFilter
from datatrove.pipeline.readers import JsonlReader
from datatrove.pipeline.writers import JsonlWriter
from datatrove.utils.lid import FT176LID


class OnFastTextNew(FT176LID):
    @property
    def model(self):
        if self._model is None:
            import fasttext_new

            self._model = fasttext_new.load_model(self.MODEL_URL)
        return self._model


if __name__ == "__main__":
    data, out, model = sys.argv[1:]
    language = LanguageFilter()
    language.model = OnFastTextNew(k=1)  # By default it ranks every language.
    language.model.MODEL_URL = model
    writer = JsonlWriter(out, output_filename="${language}/${rank}.jsonl.gz")
    pipeline = [JsonlReader(data), language, writer]
    LocalPipelineExecutor(pipeline, tasks=2, workers=2, logging_dir=f"{out}-logs").run()
