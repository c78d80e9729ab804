-- One corpus by shard, by host, or by the field whose values lie in the files $fields.
-- uses: corpus_predictions, corpus_slices()
with sliced as not materialized (
    select *, case $by when 'shard' then shard when 'host' then host else value end as slice
    from corpus_predictions
    left join read_parquet($fields, hive_partitioning = false) using (shard, position)
)

select *
from corpus_slices('sliced')
where $languages is null or list_contains($languages, language)
order by model, documents desc, slice, language
limit $limit;
