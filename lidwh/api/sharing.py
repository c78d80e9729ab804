"""The methods of `Warehouse` that write results for other people and tools."""

import tempfile
from contextlib import ExitStack
from pathlib import Path

import pyarrow as pa

from lidwh.api.storing import Storing
from lidwh.errors import LidwhError
from lidwh.hub import Repository
from lidwh.queries.names import Names, StrPath


class Sharing(Storing):
    def export(
        self,
        out: StrPath,
        view: str = "predictions",
        *,
        model: Names | None = None,
        dataset: Names | None = None,
        matching: str = "aligned",
        query: str | None = None,
        overwrite: bool = False,
    ) -> None:
        """Write a view, or the result of a query, as .csv, .parquet, .json or .jsonl."""
        from lidwh.queries import export

        if query and (model or dataset):
            raise LidwhError("A query chooses its own rows. Leave out the model and the dataset.")
        with (
            self._read(query) as reader,
            export.output_file(self._store, Path(out), overwrite) as scratch,
        ):
            if query:
                batches = reader.stream(query)
            else:
                batches = export.select_view(reader, view, model, dataset, matching)
            export.write_file(batches, scratch, Path(out).suffix.lower())

    def export_commonlid(
        self, out: StrPath, *, model: Names | None = None, dataset: Names | None = None
    ) -> None:
        """Write a new folder of results that commonlid can load."""
        from lidwh.queries import export
        from lidwh.queries.commonlid_export import write_commonlid

        with self._read() as reader, export.output_folder(Path(out)) as scratch:
            write_commonlid(reader, reader.find_runs(model, dataset), scratch)

    def report(
        self,
        out: StrPath,
        *,
        model: Names | None = None,
        dataset: Names | None = None,
        matching: str = "aligned",
        texts: bool = False,
        csv: bool = False,
        overwrite: bool = False,
    ) -> None:
        """Write one HTML file. `csv` also writes its tables beside it, as NAME-TABLE.csv."""
        from lidwh.queries import export
        from lidwh.report.page import render_report

        path = Path(out)
        if path.suffix.lower() not in (".html", ".htm"):
            raise LidwhError("The report's name must end in .html.")
        with self._read() as reader, ExitStack() as files:
            page = files.enter_context(export.output_file(self._store, path, overwrite))
            runs = reader.find_runs(model, dataset)
            report = render_report(self._store, reader, runs, matching, texts=texts)
            page.write_text(report.html, encoding="utf-8")
            for name, table in report.tables.items() if csv else []:
                beside = path.with_name(f"{path.stem}-{name}.csv")
                scratch = files.enter_context(export.output_file(self._store, beside, overwrite))
                export.write_file(table.to_reader(), scratch, ".csv")

    def publish(
        self,
        repository: str,
        *,
        model: Names | None = None,
        dataset: Names | None = None,
        space: bool = False,
        public: bool = False,
        dry_run: bool = False,
    ) -> pa.Table:
        """Open a pull request with the results, or upload the report as a Space. No text is sent.

        Returns the files, each with the address that it went to.
        """
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch, "files")
            if space:
                self.report(folder / "index.html", model=model, dataset=dataset)
            else:
                self.export_commonlid(folder, model=model, dataset=dataset)
            files = sorted(path for path in folder.rglob("*") if path.is_file())
            target = Repository(
                repository.removeprefix("hf:"), kind="space" if space else "dataset"
            )
            url = None if dry_run else target.upload(folder, public=public)
            return pa.table(
                {
                    "file": [path.relative_to(folder).as_posix() for path in files],
                    "bytes": [path.stat().st_size for path in files],
                    "sent_to": pa.array([url] * len(files), pa.string()),
                }
            )
