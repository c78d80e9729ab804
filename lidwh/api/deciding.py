"""The methods of `Warehouse` that turn scores into decisions."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from lidwh.api.storing import Storing
from lidwh.errors import LidwhError
from lidwh.queries.names import Names, StrPath, as_list

if TYPE_CHECKING:
    from lidwh.ingest.runner import Outcome
    from lidwh.queries.comparison import Comparison

_RECOMMENDATIONS = """
    from recommendations(
        $runs, matching := $matching, max_length := $max_length, only_languages := $languages,
        other_rows := $other_rows, max_latency_ms := $latency, max_memory_mb := $memory,
        barred_licences := $barred
    )
"""


class Deciding(Storing):
    def breakdown(
        self,
        by: str,
        dataset: Names | None = None,
        *,
        model: Names | None = None,
        matching: str = "aligned",
        max_length: int | None = None,
    ) -> pa.Table:
        """Scores by `bucket`, `length`, `top-k`, `script` or any column of the dataset."""
        from lidwh.queries import breakdowns

        with self._read() as reader:
            runs = reader.find_runs(model, dataset)
            return breakdowns.breakdown(reader, runs, by, matching, max_length)

    def agreement(
        self,
        show: str = "languages",
        dataset: StrPath | None = None,
        *,
        model: Names | None = None,
        matching: str = "aligned",
        limit: int | None = None,
    ) -> pa.Table:
        """The hardest `languages` or `samples`, rows `against-gold`, or label `conflicts`."""
        from lidwh.queries import breakdowns

        with self._read() as reader:
            runs = reader.find_runs_on_one_dataset(model, dataset)
            return breakdowns.agreement(reader, runs, show, matching, limit)

    def ensemble(
        self,
        models: Sequence[str],
        dataset: StrPath | None = None,
        *,
        cascade: float | None = None,
        name: str | None = None,
    ) -> "Outcome":
        """Store the models' majority vote, or with `cascade` a threshold, their cascade."""
        from lidwh.api.ensembles import store_ensemble

        with self._read() as reader:
            runs = [reader.find_run(model, dataset) for model in as_list(models)]
            return store_ensemble(self._store, reader, runs, cascade, name)

    def compare(
        self,
        a: StrPath,
        b: StrPath,
        dataset: StrPath | None = None,
        *,
        seed: int = 0,
        tolerance: float = 0.0,
        **scope: Any,
    ) -> "Comparison":
        """Compare B with A. Either is ingested first if it is a file or has not run yet."""
        from lidwh.queries.comparison import compare
        from lidwh.queries.scope import Scope

        run_ids = [self._up_to_date_run(model, dataset) for model in (a, b)]
        with self._read() as reader:
            first, second = (reader.find_run(run_id, None) for run_id in run_ids)
            return compare(reader, first, second, Scope(**scope), seed, tolerance)

    def thresholds(
        self,
        model: StrPath | None = None,
        dataset: StrPath | None = None,
        *,
        precision: float = 0.95,
        shares: Mapping[str, float] | None = None,
        matching: str = "aligned",
        out: StrPath | None = None,
        overwrite: bool = False,
    ) -> pa.Table:
        """The threshold at which each language reaches a precision. `out` also exports them."""
        from lidwh.queries import export
        from lidwh.queries.thresholds import thresholds, write_thresholds

        run_id = self._up_to_date_run(model, dataset) if model else None
        with self._read() as reader:
            run = reader.find_run(run_id, None if run_id else dataset)
            table = thresholds(reader, run, precision, matching, shares or {})
        if out:
            with export.output_file(self._store, Path(out), overwrite) as scratch:
                write_thresholds(table, scratch, Path(out).suffix.lower())
        return table

    def _up_to_date_run(self, model: StrPath, dataset: StrPath | None) -> str:
        """A file may have changed since it was stored, so it is checked by ingesting it."""
        from lidwh.predictors.registry import find_model

        stored = None
        if self._store.exists():
            with self._read() as reader:
                if dataset is None and len(reader.find_datasets(None)) > 1:
                    dataset = reader.find_run(model, None)["dataset"]
                dataset = dataset or next(iter(reader.find_datasets(None)), None)
                with suppress(LidwhError):
                    stored = reader.find_run(model, dataset)
        # Here cld2 means cld2 itself, which can be run, and not a stored cld2+best_effort.
        if stored and "+" in stored["model"] and (find_model(str(model)) or Path(model).is_file()):
            stored = None
        names_a_file = Path(model).exists() or Path(dataset or "").is_file()
        if stored and not (names_a_file and stored["spec"] and stored["status"] == "current"):
            return str(stored["run_id"])
        spec = stored["spec"] if stored else os.fspath(model)
        return self.ingest(spec, dataset)[0].run_id

    def profile(
        self,
        model: Names | None = None,
        dataset: StrPath | None = None,
        *,
        samples: int = 2000,
        seconds: float = 10.0,
        threads: int = 1,
    ) -> pa.Table:
        """Measure speed and memory. Without names, of every model that ran on the dataset."""
        from lidwh.api.profiling import profile
        from lidwh.ingest.datasets.registry import DEFAULT_DATASET
        from lidwh.ingest.job import writing
        from lidwh.ingest.prepare import prepare_dataset
        from lidwh.ingest.readers.table import ReadOptions

        if min(samples, threads) < 1 or not seconds > 0:
            raise LidwhError("samples, seconds and threads must be above 0.")
        with writing(self._store), self._read() as reader:
            if dataset is None and reader.find_runs(None, None):
                dataset = reader.find_runs_on_one_dataset(None, None)[0]["dataset"]
        stored = prepare_dataset(self._store, os.fspath(dataset or DEFAULT_DATASET), ReadOptions())
        with self._read() as reader:
            runs = reader.find_runs(None, stored["dataset"])
            known = {run["model"]: run["spec"] for run in runs if run["spec"]}
            specs = [known.get(name, name) for name in as_list(model)] or list(known.values())
            ids, failures = profile(self._store, reader, specs, stored, samples, seconds, threads)
        if failures:
            raise LidwhError("\n".join([*failures, f"{len(ids)} other profiles were stored."]))
        with self._read() as reader:
            return reader.table(
                "from profiles where profile_id in ? order by samples_per_second desc", [ids]
            )

    def recommend(
        self,
        dataset: StrPath | None = None,
        *,
        languages: Names | None = None,
        max_length: int | None = None,
        max_latency_ms: float | None = None,
        max_memory_mb: float | None = None,
        commercial: bool = False,
        exclude_licences: Names | None = None,
        matching: str = "aligned",
        other_rows: bool = True,
    ) -> pa.Table:
        """Which models fit these limits, which is best, and why each other one is out."""
        from lidwh.queries.scope import Scope

        scope = Scope(
            matching=matching, languages=languages, max_length=max_length, other_rows=other_rows
        )
        with self._read() as reader:
            runs = reader.find_runs_on_one_dataset(None, dataset)
            scope = scope.resolve(reader, runs)
            parameters = scope.parameters(runs) | {
                "latency": max_latency_ms,
                "memory": max_memory_mb,
                "barred": as_list(exclude_licences) + ["-NC"] * commercial,
            }
            del parameters["scenario"], parameters["min_support"]
            table = reader.table(_RECOMMENDATIONS, parameters)
        return table.replace_schema_metadata({"description": scope.describe()})
