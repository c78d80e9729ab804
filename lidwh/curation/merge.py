"""Several datasets as one stream of rows, each with its language, script and source."""

from collections.abc import Callable, Iterator, Sequence

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from lidwh.languages import iso
from lidwh.languages.labels import Label, parse_labels
from lidwh.languages.scripts import parse_script
from lidwh.warehouse import schemas
from lidwh.warehouse.corrections import gold_corrections
from lidwh.warehouse.datasets import read_samples
from lidwh.warehouse.records import Dataset
from lidwh.warehouse.store import Store

# The columns that a build adds to its samples.
ADDED_COLUMNS = ("source", "source_row", "flags", "edition", "group_id")

# Measuring a batch takes some tens of bytes for each of its characters.
_BATCH_BYTES = 4_000_000


def other_columns(store: Store, sources: Sequence[Dataset]) -> dict[str, str]:
    """Map each of the sources' own columns to its name in the result."""
    found = [
        name for source in sources for name in pq.read_schema(store.samples_file(source)).names
    ]
    names: dict[str, str] = {}
    for column in dict.fromkeys(found):
        if column not in schemas.SAMPLES.names:
            name = column
            while name in ADDED_COLUMNS or name in names.values():
                name = f"source_{name}"
            names[column] = name
    return names


def merged(
    store: Store, sources: Sequence[Dataset], others: Sequence[str] = ()
) -> Iterator[pa.RecordBatch]:
    """The columns `others` travel as other_0, other_1 and so on, which SQL cannot mistake."""
    for source in sources:
        for batch in read_samples(store, source, size=_BATCH_BYTES):
            missing = pa.nulls(len(batch), pa.string())
            yield pa.record_batch(
                {
                    "source": pa.repeat(source.dataset, len(batch)),
                    "source_row": batch["sample_id"],
                    "piece": pa.repeat(0, len(batch)),
                    "text": batch["text"].fill_null(""),
                    "group_id": batch[group] if (group := source.group_column) else missing,
                    **_labels(batch, source),
                    **{
                        f"other_{number}": batch[name] if name in batch.schema.names else missing
                        for number, name in enumerate(others)
                    },
                }
            )


def _labels(batch: pa.RecordBatch, source: Dataset) -> dict[str, pa.Array]:
    """Steps go by `gold`, the language or set of them. `label` also has the variety."""

    def of_label(part: Callable[[Label], str | None]) -> pa.Array:
        def joined(raw: str) -> str | None:
            labels = parse_labels(raw, source.label_source, gold_corrections(source))
            return ",".join(sorted({each for each in map(part, labels) if each})) or None

        return _mapped(batch["gold_label"], joined)

    scripts = of_label(lambda label: label.script)
    one_script = pc.if_else(pc.match_substring(scripts, ","), None, scripts)
    return {
        "gold": of_label(lambda label: label.language),
        "label": of_label(lambda label: label.tag if label.variety else label.language),
        "macrolanguage": of_label(_macrolanguage),
        "stated_script": pc.coalesce(_mapped(batch["script"], parse_script), one_script),
    }


def _macrolanguage(label: Label) -> str | None:
    return iso.macrolanguage_of(label.language) if label.language and label.is_iso else None


def _mapped(column: pa.Array, function: Callable[[str], str | None]) -> pa.Array:
    encoded = column.dictionary_encode()
    values = [function(value) for value in encoded.dictionary.to_pylist()]
    return pa.array(values, pa.string()).take(encoded.indices)
