-- Two runs on one dataset, row against row. One row per (gold, predicted_a, predicted_b).
-- Rows are counted by their raw labels first, so that only the counts need mapping.
create or replace macro paired_cells(run_a, run_b, matching := 'aligned', max_length := null) as table
with cells as (
    select gold_label, a.raw_label as raw_a, b.raw_label as raw_b, count(*) as samples
    from (select sample_id, raw_label from stored_predictions where run_id = run_a) as a
    join (select sample_id, raw_label from stored_predictions where run_id = run_b) as b
        using (sample_id)
    join (
        select sample_id, gold_label
        from (select dataset_id, sample_id, gold_label, n_chars from stored_samples)
        semi join selected_runs([run_a]) using (dataset_id)
        semi join selected_runs([run_b]) using (dataset_id)
        where max_length is null or n_chars <= max_length
    ) using (sample_id)
    group by gold_label, raw_a, raw_b
),

matches as materialized (
    select run_id, raw_label, predicted
    from label_matches(matching)
    join selected_runs([run_a, run_b]) using (dataset_id, label_source)
)

select
    gold,
    a.predicted as predicted_a,
    b.predicted as predicted_b,
    not is_correct(gold, predicted_a) and is_correct(gold, predicted_b) as is_fixed,
    is_correct(gold, predicted_a) and not is_correct(gold, predicted_b) as is_broken,
    sum(samples)::bigint as samples
from cells
join (
    select gold_label, gold
    from gold_labels(matching)
    semi join selected_runs([run_a]) using (dataset_id)
) using (gold_label)
left join (from matches where run_id = run_a) as a on a.raw_label = raw_a
left join (from matches where run_id = run_b) as b on b.raw_label = raw_b
where gold <> 'zxx'
group by gold, predicted_a, predicted_b;
