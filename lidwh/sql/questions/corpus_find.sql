-- The documents of one run that have one of the $ids, or one of the $checksums.
-- uses: corpus_predictions
select shard, content, position, id, checksum, bytes, score, raw_label
from corpus_predictions
where id in (select unnest($ids::varchar[])) or checksum in (select unnest($checksums::integer[]))
order by shard, position;
