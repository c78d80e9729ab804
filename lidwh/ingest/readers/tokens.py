"""One token a line, as in CoNLL files. Comments begin with #, and an empty line ends a sentence."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from lidwh.errors import LidwhError
from lidwh.ingest.readers.bytes import inner_name, read_lines
from lidwh.ingest.readers.columns import language_share
from lidwh.ingest.readers.options import ReadOptions
from lidwh.ingest.readers.table import Table, batch_rows

_COMMENT = re.compile(r"#( [^\t]*|\w[\w.]* ?[=:][^\t]*)?\t*")  # A hashtag has a label after it.
_CONLLU_COLUMNS = 10
_LANGUAGE_FEATURE = re.compile(r"(?:^|\|)Lang=([^|]+)")


def has_tokens(path: Path, head: Sequence[str]) -> bool:
    """Whether a file has one token on each line."""
    if inner_name(path).suffix.lower() in (".conll", ".conllu"):
        return True
    rows = [cells for _, _, cells in _tokens(head)]
    return (
        any(map(_COMMENT.fullmatch, head))
        and len({len(cells) for cells in rows}) == 1
        and all(len(cells) > 1 and " " not in "".join(cells) for cells in rows)
        and any(line.strip() for line in itertools.dropwhile(str.strip, head))
    )


def read_tokens(path: Path, head: Sequence[str], options: ReadOptions) -> Table:
    """Read each token as a text, and each sentence as a group."""
    columns = list(zip(*(cells for _, _, cells in _tokens(head)), strict=False))
    if len(columns) < 2:
        raise LidwhError("each line needs a token and its label, with a tab between them.")
    is_numbered = all(cell[:1].isdecimal() for cell in columns[0]) and len(columns) > 2
    is_conllu = is_numbered and len(columns) == _CONLLU_COLUMNS
    header, text = [""] * len(columns), int(is_numbered)
    # Labels such as lang1 and lang2 name no language. Then they are in the last column.
    others = list(reversed(range(text + 1, len(columns))))
    likely = [place for place in others if language_share(columns[place]) > 0.5 and not is_conllu]
    header[text] = "" if options.text_column else "text"
    header[(likely or others)[0]] = "" if options.label_column else "label"

    def rows() -> Iterator[list[str]]:
        for line, sentence, cells in _tokens(read_lines(path, options.encoding)):
            if len(cells) != len(columns):
                raise LidwhError(
                    f"line {line:,} has {len(cells)} fields where {len(columns)} are expected."
                )
            if is_conllu:
                cells[-1] = "".join(_LANGUAGE_FEATURE.findall(cells[-1])[:1])
            if cells[0].isdecimal() or not is_conllu:  # A range repeats the words below it.
                yield [*cells, f"{path.name} {sentence}"]

    return Table([*header, "group"], batch_rows(rows()), "a token and its label from each line")


def _tokens(lines: Iterable[str]) -> Iterator[tuple[int, int, list[str]]]:
    """Yield the number of each token's line and of its sentence, and its cells."""
    sentence, has_ended = 0, True
    for number, line in enumerate(lines, 1):
        if not line.strip():
            has_ended = True
        elif not _COMMENT.fullmatch(line):
            sentence, has_ended = sentence + has_ended, False
            yield number, sentence, line.split("\t") if "\t" in line else line.split()
