"""The `lidwh` command."""

import gc
import io
import logging
import os
import sys
from pathlib import Path
from types import ModuleType
from typing import Annotated, Any, cast

import typer

import lidwh
from lidwh.cli import (
    building,
    corpus,
    deciding,
    developing,
    inventory,
    judging,
    labels,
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
_WITH_CHARTS = ("dashboard", "report", "publish", "errors")

# The commands under the headings that --help and docs/commands.md show, in that order.
JOBS: dict[str, dict[str, Any]] = {
    "Run models": {
        "ingest": running.ingest,
        "predict": running.predict,
        "import": running.import_results,
        "models": inventory.models,
    },
    "Read scores": {
        "leaderboard": scores.leaderboard,
        "languages": scores.languages,
        "errors": scores.errors,
        "breakdown": scores.breakdown,
        "agreement": scores.agreement,
        "sql": querying.sql,
        "shell": querying.shell,
    },
    "Test a model": {
        "compare": deciding.compare,
        "robustness": developing.robustness,
        "overlap": developing.overlap,
    },
    "Decide what to deploy": {
        "profile": deciding.profile,
        "recommend": deciding.recommend,
        "ensemble": deciding.ensemble,
        "thresholds": deciding.thresholds,
    },
    "Filter a crawl": {
        "corpus list": corpus.list_corpora,
        "corpus summary": corpus.summary,
        "corpus triage": corpus.triage,
        "corpus show": corpus.show_texts,
        "corpus sample": judging.sample,
        "corpus judge": judging.judge,
        "corpus disputes": judging.disputes,
        "corpus purity": verifying.purity,
        "corpus policy": verifying.policy,
        "corpus filter": corpus.filter_corpus,
    },
    "Prepare datasets": {
        "datasets": inventory.datasets,
        "labels": labels.labels,
        "build": building.build,
    },
    "Show and share": {
        "dashboard": sharing.dashboard,
        "report": sharing.report,
        "export": querying.export,
        "publish": sharing.publish,
    },
    "Look after the warehouse": {
        "runs": inventory.runs,
        "check": inventory.check,
    },
}
_COMMANDS = {name: command for job in JOBS.values() for name, command in job.items()}


class _ListedByJob(repeats.Group):
    """Lists the commands under headings. A long summary wraps, where Click would cut it off."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        prefix = f"{self.name} " if ctx.parent else ""
        width = max(map(len, _COMMANDS)) - len(prefix)
        for heading, commands in JOBS.items():
            rows = [
                (name.removeprefix(prefix).ljust(width), str(command.__doc__).splitlines()[0])
                for name, command in commands.items()
                if name.startswith(prefix)
            ]
            if rows:
                with formatter.section(heading):
                    formatter.write_dl(rows)


# Plain help text: rich would double the time that --help takes.
app = typer.Typer(
    cls=_ListedByJob,
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="`lidwh COMMAND --help` shows a command's options and an example.",
)
corpus_app = typer.Typer(cls=_ListedByJob, no_args_is_help=True, rich_markup_mode=None)
app.add_typer(corpus_app, name="corpus")

for name, command in _COMMANDS.items():
    parent = corpus_app if name.startswith("corpus ") else app
    parent.command(name.removeprefix("corpus "), cls=repeats.Command)(command)


@corpus_app.callback()
def _before_a_corpus_command() -> None:
    """Sample, judge and filter a web crawl.

    First label the crawl with `lidwh ingest --corpus`.

    \b
    Example:
      lidwh corpus summary crawl
    """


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
    """Run language identification models, store their predictions, and score them.

    \b
    Example:
      lidwh ingest --model cld2 --model pyfranc
    """
    if warehouse:
        os.environ["LIDWH_WAREHOUSE"] = str(warehouse)
    if context.invoked_subcommand in _WITH_OWN_THREADS:
        # NumPy and Arrow would each start a thread on import. Then no worker could be forked, and
        # NumPy's would compete with those that resample.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        os.environ.setdefault("JE_ARROW_MALLOC_CONF", "background_thread:false")
    if context.invoked_subcommand in _WITH_CHARTS:
        # Altair's jsonschema loads this if it can. Jupyter installs it, and it takes seconds.
        sys.modules.setdefault("rfc3987_syntax", cast(ModuleType, None))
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
