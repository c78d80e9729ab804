-- Accuracy by text length, in code points after NFC. One row per (run_id, bucket).
create or replace macro length_scores(matching := 'aligned', only_runs := null) as table
select
    run_id,
    model,
    dataset,
    bucket,
    regexp_extract(bucket, '^\d+')::integer as min_chars,
    sum(cells.samples)::bigint as samples,
    sum(cells.samples * is_correct(gold, predicted)::integer) / sum(cells.samples) as accuracy
from counts(matching, only_runs) as cells
where gold <> 'zxx' and bucket is not null
group by run_id, model, dataset, bucket
order by dataset, model, min_chars;

create or replace view length_scores as
select * from length_scores();
