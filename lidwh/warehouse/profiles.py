"""Stores measurements of speed and memory."""

import uuid
from collections.abc import Mapping
from typing import Any

from lidwh.warehouse import schemas
from lidwh.warehouse.record_files import now, write_rows
from lidwh.warehouse.store import Store


def store_profile(store: Store, measured: Mapping[str, Any]) -> str:
    profile_id = uuid.uuid4().hex[:16]
    row = {**measured, "profile_id": profile_id, "measured_at": now()}
    write_rows(store.root / "profiles" / f"{profile_id}.parquet", [row], schemas.PROFILE)
    return profile_id
