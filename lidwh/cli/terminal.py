"""Notes and progress, on stderr."""

import io
import logging
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# Controls could move the cursor or recolour the terminal; bidi overrides could reorder a row.
_UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Spell out the characters that a terminal would obey instead of showing."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


class Printable(io.TextIOBase):
    """Standard output, for a format that would pass controls on to a terminal."""

    def write(self, text: str) -> int:
        """Print a text, with its controls spelt out."""
        return sys.stdout.write("\n".join(map(printable, text.split("\n"))))


def note(message: str) -> None:
    """Print a message on stderr, where it stays out of the results."""
    print(*map(printable, message.split("\n")), sep="\n", file=sys.stderr)


class Notes(logging.Handler):
    """Prints lidwh's log as notes and warnings."""

    def emit(self, record: logging.LogRecord) -> None:
        """Print one record."""
        note(("Warning: " if record.levelno >= logging.WARNING else "") + self.format(record))


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None] | None]:
    """Yield a function that draws a bar, if stderr is a terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich import progress
    from rich.console import Console

    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task("Reading", total=None)

        def draw(title: str, done: int, total: int) -> None:
            if done == 0:
                bar.reset(task)
            bar.update(task, description=printable(title), completed=done, total=total)

        yield draw
