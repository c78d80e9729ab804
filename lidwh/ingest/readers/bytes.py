"""Files to bytes and lines: decompression and decoding."""

import codecs
import itertools
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import webencodings
from xopen import xopen

from lidwh.errors import LidwhError, listing
from lidwh.ingest.readers.table import MAX_TEXT_CHARACTERS

COMPRESSED = (".gz", ".bz2", ".xz", ".zst", ".zip")

_CHUNK_BYTES = 1 << 18
_MAX_LINE_CHARACTERS = 7 * MAX_TEXT_CHARACTERS  # JSON may spell one character with six.


def inner_name(path: Path) -> Path:
    """The name that a file has once it is unpacked."""
    if path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as archive:
            return Path(_only_member(archive))
    return path.with_suffix("") if path.suffix.lower() in COMPRESSED else path


def _only_member(archive: zipfile.ZipFile) -> str:
    names = [name for name in archive.namelist() if not name.endswith("/")]
    names = [name for name in names if not Path(name).name.startswith(".")]
    if len(names) != 1:
        raise LidwhError(f"it must hold one file, and holds {listing(names)}. Unpack it first.")
    return names[0]


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """Open a file, and unpack it if it is compressed."""
    if path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as archive, archive.open(_only_member(archive)) as member:
            yield member
    else:
        with xopen(path, "rb", threads=0) as file:
            yield file


@contextmanager
def open_seekable(path: Path) -> Iterator[IO[bytes]]:
    """Open a file for Parquet's or a workbook's reader, which starts at the end."""
    if path.suffix.lower() not in COMPRESSED:
        with path.open("rb") as file:
            yield file
        return
    with open_bytes(path) as packed, tempfile.TemporaryFile() as unpacked:
        shutil.copyfileobj(packed, unpacked)
        unpacked.seek(0)
        yield unpacked


def read_lines(path: Path, encoding: str) -> Iterator[str]:
    """Yield a file's lines as text."""
    with open_bytes(path) as file:
        yield from decode_lines(file, encoding)


def decode_lines(file: IO[bytes], encoding: str) -> Iterator[str]:
    """Yield lines without their endings. Only LF and CRLF end a line, never U+2028."""
    try:
        codec = webencodings.Encoding(encoding, codecs.lookup(encoding))
    except LookupError:
        raise LidwhError(f"there is no encoding called {encoding!r}.") from None
    decoder = webencodings.IncrementalDecoder(codec, errors="strict")
    finished, length = 0, 0
    pieces: list[str] = []
    for chunk in itertools.chain(iter(lambda: file.read(_CHUNK_BYTES), b""), [b""]):
        try:
            *ended, rest = decoder.decode(chunk, final=not chunk).split("\n")
        except UnicodeError as error:
            before = error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
            line = finished + before.count(b"\n") + 1
            raise LidwhError(
                f"line {line:,} is not valid {decoder.encoding.name}. Save the file as UTF-8, "
                "or name its encoding with --encoding (such as cp1252)."
            ) from None
        if ended:
            ended[0] = "".join([*pieces, ended[0]])
            yield from (line.removesuffix("\r") for line in ended)
            finished, length, pieces = finished + len(ended), 0, []
        pieces.append(rest)
        length += len(rest)
        if length > _MAX_LINE_CHARACTERS:
            raise LidwhError(
                f"line {finished + 1:,} is too long. "
                f"A text may have {MAX_TEXT_CHARACTERS:,} characters."
            )
    if last := "".join(pieces):
        # With no LF anywhere, this is a spreadsheet's "CSV (Macintosh)".
        yield from last.removesuffix("\r").split("\r") if finished == 0 else [last.rstrip("\r")]
