-- Accuracy by text length, in code points after NFC. One row per (run_id, bucket).
-- uses: selected_counts(), is_correct(), selection(), bucket_start()
create or replace macro length_scores(
    matching := 'aligned', only_runs := null, max_length := null,
    scenario := 'all', only_languages := null, min_support := 0, other_rows := true,
    classes := 'auto', sets := 'loose'
) as table
select
    run_id,
    model,
    dataset,
    bucket,
    bucket_start(bucket) as min_chars,
    sum(cells.samples)::bigint as samples,
    sum(cells.samples * is_correct(gold, predicted, sets)::integer) / sum(cells.samples)
        as accuracy
from selected_counts(only_runs, selection(
    matching, max_length, scenario, only_languages, min_support, other_rows, classes, sets
)) as cells
where gold_selected and gold <> 'zxx' and bucket is not null
group by run_id, model, dataset, bucket
order by dataset, model, min_chars;

create or replace view length_scores as
select * from length_scores();
