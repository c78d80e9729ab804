-- Pairs of runs, each on one dataset, row against row. The lists runs_a and runs_b go together.
-- One row per (run_a, run_b, gold, predicted_a, predicted_b).
-- Rows are counted by their raw labels first, so that only the counts need mapping.
-- uses: stored_predictions, stored_texts, runs, gold_labels(), label_matches(), is_correct()
create or replace macro paired_cells(
    runs_a, runs_b, matching := 'aligned', max_length := null
) as table
with pairs as materialized (
    select run_a, run_b, a.dataset_id, a.label_source as source_a, b.label_source as source_b
    from (select unnest(runs_a::varchar[]) as run_a, unnest(runs_b::varchar[]) as run_b)
    join runs as a on a.run_id = run_a
    join runs as b on b.run_id = run_b and b.dataset_id = a.dataset_id
),

cells as (
    select run_a, run_b, gold_label, a.raw_label as raw_a, b.raw_label as raw_b, count(*) as samples
    from stored_predictions as a
    join pairs on a.run_id = run_a
    join stored_texts as texts using (dataset_id, sample_id)
    join stored_predictions as b on b.run_id = run_b and b.sample_id = a.sample_id
    where max_length is null or n_chars <= max_length
    group by run_a, run_b, gold_label, raw_a, raw_b
),

matches as materialized (from label_matches(matching))

select
    run_a,
    run_b,
    gold,
    a.predicted as predicted_a,
    b.predicted as predicted_b,
    is_correct(gold, predicted_a) as correct_a,
    is_correct(gold, predicted_b) as correct_b,
    sum(samples)::bigint as samples
from cells
join pairs using (run_a, run_b)
join gold_labels(matching) using (dataset_id, gold_label)
left join matches as a
    on a.dataset_id = pairs.dataset_id and a.label_source = source_a and a.raw_label = raw_a
left join matches as b
    on b.dataset_id = pairs.dataset_id and b.label_source = source_b and b.raw_label = raw_b
where gold <> 'zxx'
group by run_a, run_b, gold, predicted_a, predicted_b;
