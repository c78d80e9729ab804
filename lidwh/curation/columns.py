"""Changes to an Arrow batch."""

from collections.abc import Mapping

import pyarrow as pa


def with_columns(batch: pa.RecordBatch, columns: Mapping[str, pa.Array]) -> pa.RecordBatch:
    """Add these columns, in place of any that have their names."""
    return pa.record_batch({**dict(zip(batch.schema.names, batch.columns, strict=True)), **columns})
