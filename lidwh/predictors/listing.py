"""Which models there are, and which languages each can emit."""

from collections.abc import Sequence

import pyarrow as pa

from lidwh.languages import iso
from lidwh.languages.labels import NON_LANGUAGE, parse_label
from lidwh.predictors.adapters import custom
from lidwh.predictors.choose import choose_model
from lidwh.predictors.registry import FASTTEXT, LLM, MODELS, TRANSFORMER, find_model


def models() -> pa.Table:
    """List the models, and what each still needs before it can run."""
    rows = []
    for info in (*MODELS, FASTTEXT, TRANSFORMER, LLM):
        install = info.install_command()
        needs_download = info.weights is not None and not info.weights.is_cached()
        rows.append(
            {
                "model": info.name,
                "ready": not (install or needs_download),
                "how_to_get": install or ("downloads on first use" if needs_download else None),
                "source": info.source,
                "licence": info.licence,
                "megabytes": info.megabytes,
                "score": info.score,
                "options": ", ".join(info.options),
                "trained_on": ", ".join(info.trained_on),
            }
        )
    rows += [{"model": name, "ready": True, "source": at} for name, at in custom.plugins().items()]
    return pa.Table.from_pylist(rows)


def support_matrix(names: Sequence[str]) -> pa.Table:
    """One row a language and one column a model, from the labels of the loaded models."""
    ready = [
        row["model"] for row in models().to_pylist() if row["ready"] and find_model(row["model"])
    ]
    supported: dict[str, set[str]] = {}
    for name in names or ready:
        model = choose_model(name)
        labels = model.load().labels()
        source = model.info.source_of(labels)
        codes = {parse_label(label, source).language for label in labels}
        supported[model.title] = {code for code in codes if code and code != NON_LANGUAGE}
    languages = sorted(set().union(*supported.values()))
    return pa.table(
        [
            languages,
            [iso.name_of(code) if iso.from_code(code) == code else code for code in languages],
            *([int(code in codes) for code in languages] for codes in supported.values()),
        ],
        ["language", "name", *supported],
    )
