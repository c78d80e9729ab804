"""Commands that show results to people."""

import os
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import lidwh
from lidwh.cli import options
from lidwh.cli.options import Format
from lidwh.cli.terminal import note


def dashboard(
    port: Annotated[
        int | None,
        Option(min=1, max=65535, help="The port to listen on.  [default: 8501, or the next]"),
    ] = None,
    proxy_url: Annotated[
        str | None,
        Option(
            metavar="ADDRESS",
            help="Where your browser reaches the port behind a proxy such as JupyterHub's, as in "
            "https://hub.example.org/user/NAME/proxy/{port}/.",
        ),
    ] = None,
    browser: Annotated[bool, Option(help="Whether to open it in a browser.")] = True,
    warehouse: options.WarehouseOption = None,
) -> None:
    """Explore the results in a browser.

    Only the link that it prints gets in.

    \b
    Example:
      lidwh dashboard --port 8600 --no-browser
    """
    from lidwh.dashboard.server import serve

    os.environ["LIDWH_WAREHOUSE"] = str(lidwh.Warehouse(warehouse).path)
    if "JUPYTERHUB_SERVICE_PREFIX" in os.environ and not proxy_url:
        address = f"https://HOST{os.environ['JUPYTERHUB_SERVICE_PREFIX']}proxy/{{port}}/"
        note(f"To reach the dashboard through JupyterHub, add --proxy-url '{address}'.")
    serve(port, proxy_url, open_browser=browser)


@options.scoring()
def report(
    out: Annotated[Path, Option(metavar="FILE", help="The HTML file.")] = Path("report.html"),
    model: options.SomeModels = None,
    dataset: options.SomeDatasets = None,
    texts: Annotated[bool, Option("--texts", help="Include examples of sample text.")] = False,
    csv: Annotated[bool, Option("--csv", help="Also write its tables beside it.")] = False,
    figures: Annotated[
        Path | None, Option(metavar="DIR", help="Also write each chart there, as SVG and PDF.")
    ] = None,
    overwrite: options.Overwrite = False,
    warehouse: options.WarehouseOption = None,
    **scoring: Any,
) -> None:
    """Write the results as one self-contained HTML file.

    \b
    Example:
      lidwh report --out report.html --figures figures/
    """
    lidwh.Warehouse(warehouse).report(
        out,
        model=model,
        dataset=dataset,
        texts=texts,
        csv=csv,
        figures=figures,
        overwrite=overwrite,
        **scoring,
    )
    note(f"Wrote {out}.")


@options.scoring()
def publish(
    repository: Annotated[str, Argument(help="owner/name on the Hugging Face Hub.")],
    model: options.SomeModels = None,
    dataset: options.SomeDatasets = None,
    space: Annotated[bool, Option("--space", help="Upload the report as a static Space.")] = False,
    public: Annotated[
        bool, Option("--public", help="Make a new Space public, or allow one that is.")
    ] = False,
    predictions: Annotated[
        bool,
        Option(
            "--predictions", help="Also send each row's answer and text hash for your own datasets."
        ),
    ] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="List the files, and send nothing.")] = False,
    output: options.FormatOption = Format.TABLE,
    warehouse: options.WarehouseOption = None,
    **scoring: Any,
) -> None:
    """Publish the results on the Hugging Face Hub.

    It opens a pull request on a dataset, or uploads the report as a Space. No text is sent.

    \b
    Example:
      lidwh publish owner/results --dry-run
    """
    from lidwh.cli.output import show

    files = lidwh.Warehouse(warehouse).publish(
        repository,
        model=model,
        dataset=dataset,
        space=space,
        public=public,
        predictions=predictions,
        dry_run=dry_run,
        **scoring,
    )
    show(files, output, ["file", "bytes"])
    note("Nothing was sent." if dry_run else f"Sent to {files['sent_to'][0]}")
