"""The methods of `Warehouse` that write results out."""

from pathlib import Path
from typing import Any

import pyarrow as pa

from lidwh.api.base import Base
from lidwh.errors import LidwhError
from lidwh.results.scope import open_catalog
from lidwh.results.selection import Selection
from lidwh.support.keywords import known_keywords
from lidwh.support.paths import StrPath


class SharingMethods(Base):
    """Exports, the report, and publishing."""

    @known_keywords(Selection)
    def export(
        self,
        out: StrPath,
        view: str = "predictions",
        *,
        query: str | None = None,
        overwrite: bool = False,
        **selection: Any,
    ) -> None:
        """Write a view, or the result of a query, as .csv, .xlsx, .parquet, .json or .jsonl."""
        from lidwh.exchange.export import export_query, export_view

        if query:
            export_query(
                open_catalog(self._store), query, Selection(**selection), Path(out), overwrite
            )
            return
        with self._scope(every_run=True, **selection) as scope:
            export_view(scope, view, Path(out), overwrite)

    @known_keywords(Selection)
    def export_bundle(
        self, out: StrPath, *, texts: bool = False, overwrite: bool = False, **selection: Any
    ) -> None:
        """Write runs as one .zip file, which gives the same figures wherever it is imported."""
        from lidwh.exchange.bundle_export import export_bundle

        with self._scope(every_run=True, **selection) as scope:
            export_bundle(scope, Path(out), texts, overwrite)

    @known_keywords(Selection)
    def export_commonlid(self, out: StrPath, **selection: Any) -> None:
        """Write a new folder of results that commonlid can load."""
        from lidwh.exchange.commonlid_export import export_commonlid

        with self._scope(every_run=True, **selection) as scope:
            export_commonlid(scope, Path(out))

    @known_keywords(Selection)
    def report(
        self,
        out: StrPath,
        *,
        texts: bool = False,
        csv: bool = False,
        figures: StrPath | None = None,
        corpora: bool = True,
        overwrite: bool = False,
        **selection: Any,
    ) -> None:
        """Write one HTML file. `csv` also writes its tables beside it, and `figures` its charts."""
        from lidwh.report.page import Extras, write_report

        with self._scope(every_run=True, **selection) as scope:
            more = Extras(texts, csv, Path(figures) if figures else None, corpora)
            write_report(scope, Path(out), more, overwrite)

    @known_keywords(Selection)
    def publish(
        self,
        repository: str,
        *,
        space: bool = False,
        public: bool = False,
        predictions: bool = False,
        dry_run: bool = False,
        **selection: Any,
    ) -> pa.Table:
        """Send the results as a pull request, or the report as a Space. No text is sent."""
        from lidwh.exchange.commonlid_export import export_commonlid
        from lidwh.exchange.publish import publish

        if (public and not space) or (predictions and space):
            raise LidwhError("--public goes only with --space, and --predictions only without it.")

        def write(folder: Path) -> None:
            if space:
                self.report(folder / "index.html", corpora=False, **selection)
                return
            with self._scope(every_run=True, **selection) as scope:
                export_commonlid(scope, folder, own_rows=predictions)

        return publish(repository, write, space=space, public=public, dry_run=dry_run)
