"""Handing shards to workers."""

import pytest

from lidwh.corpus.shards import Shard, ShardError
from lidwh.corpus.tasks import Workers
from lidwh.ingest.pool import InThisThread


@pytest.mark.parametrize("failing", [0, 20, 39])
def test_finished_shards_are_handed_over_before_an_error_stops_the_job(failing):
    shards = [Shard("c", f"{n}.jsonl", str(n), 1, None) for n in range(40)]

    def work(shard):
        if shard == shards[failing]:
            raise OSError("No space left on device")

    finished, workers = [], Workers(InThisThread(), len(shards))
    with pytest.raises(OSError, match="No space"):
        finished.extend(x for x, _ in workers.each_shard(work, shards, {}, tolerated=ShardError))
    assert finished == shards[:failing] + shards[failing + 1 :]
