"""The `lidwh` command."""

import gc
import io
import logging
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

import lidwh
from lidwh.cli import (
    building,
    corpus,
    deciding,
    developing,
    inventory,
    labels,
    options,
    querying,
    repeats,
    running,
    scores,
    sharing,
    verifying,
)
from lidwh.cli.terminal import Notes, note
from lidwh.errors import LidwhError
from lidwh.support.arrow_start import keep_arrow_from_loading_pandas

_WITH_OWN_THREADS = ("ingest", "import", "leaderboard", "compare", "report", "robustness")

# Plain help text: rich would double the time that --help takes.
app = typer.Typer(
    cls=repeats.Group,
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

for command in (
    running.ingest,
    scores.leaderboard,
    scores.languages,
    scores.errors,
    scores.breakdown,
    scores.agreement,
    labels.labels,
    deciding.compare,
    developing.robustness,
    developing.overlap,
    deciding.ensemble,
    deciding.profile,
    deciding.recommend,
    deciding.thresholds,
    building.build,
    sharing.dashboard,
    sharing.report,
    sharing.publish,
    querying.sql,
    querying.shell,
    running.import_results,
    querying.export,
    running.predict,
    inventory.models,
    inventory.datasets,
    inventory.runs,
    inventory.check,
):
    app.command(command.__name__.removesuffix("_results"), cls=repeats.Command)(command)

corpus_app = typer.Typer(
    no_args_is_help=True, rich_markup_mode=None, help="Sample, judge and filter a web crawl."
)
app.add_typer(corpus_app, name="corpus")
_CORPUS_COMMANDS: dict[str, options.Command] = {
    "list": corpus.list_corpora,
    "summary": corpus.summary,
    "triage": corpus.triage,
    "show": corpus.show_texts,
    "sample": verifying.sample,
    "judge": verifying.judge,
    "disputes": verifying.disputes,
    "purity": verifying.purity,
    "policy": verifying.policy,
    "filter": corpus.filter_corpus,
}
for name, command in _CORPUS_COMMANDS.items():
    corpus_app.command(name, cls=repeats.Command)(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"lidwh {lidwh.__version__}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    context: typer.Context,
    warehouse: Annotated[
        Path | None,
        typer.Option("--warehouse", "-w", metavar="DIR", help="The warehouse folder."),
    ] = None,
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """A results warehouse for language identification. Try: lidwh ingest --model cld2"""
    if warehouse:
        os.environ["LIDWH_WAREHOUSE"] = str(warehouse)
    if context.invoked_subcommand in _WITH_OWN_THREADS:
        # NumPy and Arrow would each start a thread on import. Then no worker could be forked, and
        # NumPy's would compete with those that resample.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        os.environ.setdefault("JE_ARROW_MALLOC_CONF", "background_thread:false")
    keep_arrow_from_loading_pandas()


def main() -> None:
    """Run the command line, and print a mistake as one message with no traceback."""
    gc.set_threshold(100_000)  # Imports make many objects, and no garbage.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    log = logging.getLogger("lidwh")
    log.handlers, log.propagate = [Notes()], False
    log.setLevel(logging.DEBUG if os.environ.get("LIDWH_DEBUG") else logging.INFO)
    try:
        app()
    except (LidwhError, OSError, UnicodeError) as error:
        log.debug("The command failed.", exc_info=True)
        note(f"Error: {error}")
        sys.exit(1)
    finally:
        gc.freeze()  # Spares a last collection, on the way out.
