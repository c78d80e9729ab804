"""datatrove's reader, LanguageFilter and writer, for a Python that has it and fasttext-new.

python datatrove_peer.py SHARDS OUT lid.176.ftz
"""

import sys

from datatrove.executor import LocalPipelineExecutor
from datatrove.pipeline.filters import LanguageFilter
from datatrove.pipeline.readers import JsonlReader
from datatrove.pipeline.writers import JsonlWriter

if __name__ == "__main__":
    data, out, model = sys.argv[1:]
    language = LanguageFilter()
    language.model.MODEL_URL, language.model.k = model, 1  # By default it ranks every language.
    writer = JsonlWriter(out, output_filename="${language}/${rank}.jsonl.gz")
    pipeline = [JsonlReader(data), language, writer]
    LocalPipelineExecutor(pipeline, tasks=2, workers=2, logging_dir=f"{out}-logs").run()
