"""Stores and reads measurements of speed and memory. Only SQL looks into them."""

import uuid

from lidwh.support.credentials import name_without_secrets
from lidwh.warehouse import schemas
from lidwh.warehouse.files import write_rows
from lidwh.warehouse.record_files import first_row, now
from lidwh.warehouse.schemas import Row
from lidwh.warehouse.store import Store


def store_profile(store: Store, measured: Row) -> str:
    """Store one measurement, and return its id."""
    profile_id = uuid.uuid4().hex[:16]
    row = {**measured, "profile_id": profile_id, "measured_at": now()}
    write_rows(store.root / "profiles" / f"{profile_id}.parquet", [row], schemas.PROFILE)
    return profile_id


def read_profile(store: Store, file: str) -> Row | None:
    """Read one measurement, unless its file is damaged."""
    row = first_row(store.root / file)
    return row | {"model": name_without_secrets(row["model"])} if row.get("profile_id") else None
