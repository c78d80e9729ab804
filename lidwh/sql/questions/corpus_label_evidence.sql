-- For each of some $labels of the run $run_id, the answer that another model mostly gives there.
-- uses: corpus_predictions
select
    own.raw_label,
    other.model,
    other.predicted as answer,
    count(*) as documents,
    sum(count(*)) over (partition by own.raw_label, other.model)::bigint as answered
from (from corpus_predictions where run_id = $run_id and raw_label in (select unnest($labels))) as own
join (from corpus_predictions where run_id <> $run_id) as other using (shard, position)
where other.predicted is not null
group by own.raw_label, other.model, other.predicted
qualify documents > answered / 2
order by own.raw_label, documents desc;
