"""Which model fits my languages and my budget?"""

from collections.abc import Sequence

import pyarrow as pa

from lidwh.results.scope import Scope


def recommend(
    scope: Scope,
    max_latency_ms: float | None,
    max_memory_mb: float | None,
    commercial: bool,
    exclude_licences: Sequence[str],
) -> pa.Table:
    scope.one_dataset()
    table = scope.call(
        "recommendations",
        max_latency_ms=max_latency_ms,
        max_memory_mb=max_memory_mb,
        barred_licences=[
            *exclude_licences,
            *["-NC", "non-commercial", "noncommercial"] * commercial,
        ],
    )
    return table.replace_schema_metadata({"description": scope.describe()})
