"""What a worker leaves behind as it goes through a large shard, in a folder of its own."""

import io
import struct
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import pyarrow as pa

_PROGRESS = ".progress"
_FRAME = struct.Struct("<QII")  # An entry's length, its checksum, and that of its documents.

Answerer = Callable[[pa.RecordBatch, Callable[[], pa.RecordBatch]], pa.RecordBatch]


def note_progress(folder: Path | None, bytes_read: int) -> None:
    """Say how far into its shard a worker is."""
    if folder:
        with suppress(OSError):
            (folder / _PROGRESS).write_text(str(bytes_read))


def progress_in(folder: Path) -> int:
    """What its worker has last said, or 0."""
    with suppress(OSError, ValueError):
        return int((folder / _PROGRESS).read_text())
    return 0


@contextmanager
def resuming(folder: Path | None) -> Iterator[Answerer]:
    """Yield a function that gives a chunk's answers, by its keys: from a log, or else anew.

    A packed shard must be read from its start, but the log spares the inference.
    """
    if folder is None:
        yield lambda _, predict: predict()
        return
    (log := folder / "answers.log").touch()
    with log.open("r+b") as file:

        def answer(keys: pa.RecordBatch, predict: Callable[[], pa.RecordBatch]) -> pa.RecordBatch:
            start, known_by = file.tell(), zlib.crc32(keys["checksum"].to_numpy())
            if (logged := _next_entry(file, known_by)) is not None:
                return logged
            said, sink = predict(), io.BytesIO()
            with pa.ipc.new_stream(sink, said.schema) as stream:
                stream.write_batch(said)
            file.seek(start)
            file.truncate()  # A kill may have left half an entry.
            entry = sink.getvalue()
            file.write(_FRAME.pack(len(entry), zlib.crc32(entry), known_by) + entry)
            file.flush()
            return said

        yield answer


def _next_entry(file: IO[bytes], known_by: int) -> pa.RecordBatch | None:
    if len(frame := file.read(_FRAME.size)) < _FRAME.size:
        return None
    length, checksum, documents = _FRAME.unpack(frame)
    if documents != known_by or zlib.crc32(entry := file.read(length)) != checksum:
        return None
    return pa.ipc.open_stream(entry).read_next_batch()
