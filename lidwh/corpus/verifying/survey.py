"""Divides each planned class into bands, and finds the documents that it would draw next.

Every document has a lot between 0 and 1, from its plan and its place, and never from its id or its
text. So copies are drawn one by one, and a new shard's documents take their turns among the rest.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import repeat
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from lidwh.corpus.scanning import Applied, Scan, StoredBatch
from lidwh.corpus.scope import CorpusScope
from lidwh.predictors.policy.sorting import Sorted
from lidwh.warehouse.schemas import DOCUMENTS, Row
from lidwh.warehouse.store import digest

if TYPE_CHECKING:
    from lidwh.corpus.verifying.plans import Plan

Numbers = NDArray[Any]

_FACTS = ["position", "id", "checksum", "bytes", "host", "score"]
_FOUND = pa.schema(
    [
        *map(DOCUMENTS.field, _FACTS),
        *{"shard_number": pa.int32(), "plan": pa.int64(), "band": pa.int32()}.items(),
        *{"lot": pa.float64(), "rank": pa.float32()}.items(),
    ]
)
_BANDS = pa.schema(
    {"language": pa.string(), "band": pa.int32(), "threshold": pa.float64()}
    | dict.fromkeys(["documents", "removed"], pa.int64())
    | dict.fromkeys(["horizon", "target"], pa.float64())
)
_FEWEST_OF_A_BAND = 3
_MOST_UNPRUNED = 50_000
_POSITION_BITS = 40


class Survey(NamedTuple):
    """`heads` has every document of a band whose lot is within the band's horizon."""

    bands: pa.Table
    heads: pa.Table
    shards: dict[str, list[Row]]  # For each class, its documents in each shard and band.

    def is_whole(self, language: str) -> bool:
        """Whether the heads are all of a class."""
        horizons = self.bands.filter(pc.equal(self.bands["language"], language))["horizon"]
        return all(horizon >= 1 for horizon in horizons.to_pylist())


def survey(
    corpus: CorpusScope,
    applied: Applied,
    plans: Sequence["Plan"],
    depths: Sequence[int],
    *,
    priors: Iterable[Row] = (),
    rival: Applied | None = None,
) -> Survey:
    """Find the first `depths` documents of each cut of each plan, under a policy of its classes.

    `priors` are rows of corpus_priors.sql. A document is counted as removed if `rival` drops it, or
    gives it to a class of another model.
    """
    scan = Scan(corpus, applied, _FACTS)
    found = _Bands(plans, depths, [answers.content for _, answers in scan.shards], priors)
    rivals = (each for _, each in Scan(corpus, rival)) if rival else repeat(None)
    for (batch, decided), other in zip(scan, rivals, strict=False):
        found.add(batch, decided, other)
    heads = found.heads()
    columns = {
        "shard": ("shard_number", [shard.name for shard, _ in scan.shards]),
        "shard_id": ("shard_number", [shard.shard_id for shard, _ in scan.shards]),
        "content": ("shard_number", [answers.content for _, answers in scan.shards]),
        "corpus": ("plan", [corpus.name for _ in plans]),
    }
    for name in ("run_id", "language", "plan_id", "prior"):
        columns[name] = ("plan", [getattr(plan, name) for plan in plans])
    for name, (place, values) in columns.items():
        heads = heads.append_column(name, pa.array(values, pa.string()).take(heads[place]))
    return Survey(found.bands(), heads.drop_columns(["shard_number", "plan"]), found.shards())


class _Bands:
    """Its arrays have a row for each plan, and a column for each band and for what is dropped."""

    def __init__(
        self,
        plans: Sequence["Plan"],
        depths: Sequence[int],
        contents: list[str],
        priors: Iterable[Row],
    ) -> None:
        self._plans, self._depths, self._contents = plans, depths, contents
        self._places = {plan.language: place for place, plan in enumerate(plans)}
        self._lots = _Lots(plans, contents, priors)
        self._shape = len(plans), 2 + max((len(plan.cuts) for plan in plans), default=0)
        self._cuts = np.full((self._shape[1] - 2, len(plans)), -np.inf, np.float32)
        for place, plan in enumerate(plans):
            self._cuts[: len(plan.cuts), place] = plan.cuts
        self._horizons = np.ones(self._shape)
        self._horizons[:, -1] = -1
        self._documents, self._removed = np.zeros((2, *self._shape), np.int64)
        self._by_shard = Counter[int]()
        self._found, self._pruned = [_FOUND.empty_table()], 0

    def add(self, batch: StoredBatch, decided: Sorted, rival: Sorted | None) -> None:
        places = [self._places.get(kind.name or "", -1) for kind in decided.kinds]
        rows = np.flatnonzero((plan := np.array(places)[decided.codes]) >= 0)
        plan, ranks, facts = plan[rows], decided.ranks[rows], batch.facts
        band = np.zeros(len(rows), np.int32)
        for cuts in self._cuts:
            band += ranks < cuts[plan]
        band[~decided.is_kept[rows]] = self._shape[1] - 1
        cell, shard = plan * self._shape[1] + band, facts["shard_number"].to_numpy()[rows]
        self._documents += self._counted(cell)
        if rival:
            is_taken = np.array([kind.model > 0 for kind in rival.kinds])[rival.codes]
            self._removed += self._counted(cell[(is_taken | ~rival.is_kept)[rows]])
        cells, counts = pc.value_counts(shard * np.int64(self._documents.size) + cell).flatten()
        self._by_shard.update(dict(zip(cells.tolist(), counts.tolist(), strict=True)))

        lots = self._lots.of(plan, shard, facts["position"].to_numpy()[rows], facts["score"], rows)
        is_near = lots <= self._horizons.ravel()[cell]
        near = facts.select([*_FACTS, "shard_number"]).take(rows[is_near]).columns
        more = [each[is_near] for each in (plan, band, lots, ranks)]
        self._found.append(pa.table([*near, *more], schema=_FOUND))
        if sum(map(len, self._found)) > 2 * self._pruned + _MOST_UNPRUNED:
            self.heads()

    def _counted(self, cells: Numbers) -> Numbers:
        return np.bincount(cells, minlength=self._documents.size).reshape(self._shape)

    def heads(self) -> pa.Table:
        """Bring each horizon as near as the documents so far allow, and return those within."""
        found = pa.concat_tables(self._found).sort_by([("plan", "ascending"), ("lot", "ascending")])
        plan, band, lot = (found[name].to_numpy() for name in ("plan", "band", "lot"))
        starts = np.searchsorted(plan, np.arange(len(self._plans) + 1))
        for place, depth in enumerate(self._depths):
            bands, lots = (each[starts[place] : starts[place + 1]] for each in (band, lot))
            for cut in range(len(self._plans[place].cuts) + 1) if len(lots) > depth else ():
                of_cut, of_band = lots[bands <= cut], lots[bands == cut]
                if len(of_cut) > depth and len(of_band) > _FEWEST_OF_A_BAND:
                    self._horizons[place, cut] = min(
                        self._horizons[place, cut], max(of_cut[depth], of_band[_FEWEST_OF_A_BAND])
                    )
        self._found = [found := found.filter(lot <= self._horizons[plan, band])]
        self._pruned = len(found)
        return found

    def bands(self) -> pa.Table:
        rows = [
            (
                *(plan.language, band, None if cut is None else float(str(np.float32(cut)))),
                *(self._documents[place, band], self._removed[place, band]),
                *(self._horizons[place, band], plan.precision),
            )
            for place, plan in enumerate(self._plans)
            for band, cut in enumerate([*plan.cuts, None])
        ]
        return pa.Table.from_pylist([dict(zip(_BANDS.names, x, strict=True)) for x in rows], _BANDS)

    def shards(self) -> dict[str, list[Row]]:
        found: list[dict[str, Row]] = [{} for _ in self._plans]
        for key, count in self._by_shard.items():
            shard, cell = divmod(key, self._documents.size)
            place, band = divmod(cell, self._shape[1])
            plan, content = self._plans[place], self._contents[shard]
            sizes = found[place].setdefault(
                content, {"content": content, "documents": 0, "bands": [0] * (len(plan.cuts) + 1)}
            )
            if band <= len(plan.cuts):
                sizes["bands"][band] += count
            if band <= len(plan.cuts) or not plan.audited:  # An audit is of what is kept.
                sizes["documents"] += count
        return {x.language: list(own.values()) for x, own in zip(self._plans, found, strict=True)}


class _Lots:
    """If a plan goes on from a random sample, its documents come first, and the others after."""

    def __init__(self, plans: Sequence["Plan"], contents: list[str], priors: Iterable[Row]) -> None:
        twins, keys = Counter[str](), []
        for content in contents:
            keys.append(int(digest(content, twins[content]), 16))
            twins[content] += 1
        self._of_shards = np.array(keys, np.uint64)
        self._of_plans = np.array([int(digest(x.plan_id, x.seed), 16) for x in plans], np.uint64)
        places = {plan.language: place for place, plan in enumerate(plans)}
        shards = {content: number for number, content in enumerate(contents)}
        self._chances: dict[int, dict[float, Numbers]] = {}  # By plan, least score and shard.
        self._given: dict[int, dict[int, float]] = {}  # By plan, and by shard with position.
        for row in priors:
            place, shard = places[row["language"]], shards[row["content"]]
            by_score = self._chances.setdefault(place, {})
            by_score.setdefault(row["least_score"], np.zeros(len(contents)))[shard] = row["chance"]
            keys = [shard << _POSITION_BITS | position for position in row["positions"] or []]
            self._given.setdefault(place, {}).update(zip(keys, row["lots"] or [], strict=True))

    def of(
        self, plan: Numbers, shard: Numbers, position: Numbers, scores: pa.Array, rows: Numbers
    ) -> Numbers:
        stream = _mixed(self._of_shards[shard] ^ self._of_plans[plan])
        state = stream + position.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
        lots: Numbers = (_mixed(state) >> np.uint64(11)) / 2**53
        for place, by_score in self._chances.items():
            own = np.flatnonzero(plan == place)
            score = scores.to_numpy(zero_copy_only=False)[rows[own]]
            chance = _chance(by_score, shard[own], score)
            lots[own] = chance + (1 - chance) * lots[own]
            given, keys = (
                self._given[place],
                shard[own].astype(int) << _POSITION_BITS | position[own],
            )
            is_given = np.isin(keys, list(given))
            lots[own[is_given]] = [given[key] for key in keys[is_given].tolist()]
        return lots


def _chance(by_score: Mapping[float, Numbers], shard: Numbers, score: Numbers) -> Numbers:
    chance = by_score[0][shard] if 0 in by_score else np.zeros(len(shard))
    for least in sorted(by_score.keys() - {0}):
        chance = np.where(score >= np.float32(least), by_score[least][shard], chance)
    return chance


def _mixed(state: Numbers) -> Numbers:
    """The output step of the SplitMix64 generator."""
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        state = (state ^ state >> np.uint64(shift)) * np.uint64(factor)
    state ^= state >> np.uint64(31)
    return state
