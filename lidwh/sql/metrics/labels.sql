-- How each raw label was read.
-- One row per current dataset, side, model and raw label that has rows.
-- model is null on the gold side.
-- uses: stored_gold, stored_counts, datasets, dataset_runs, read_labels()
create or replace view labels as
with raw_labels as materialized (
    select
        dataset,
        'gold' as side,
        null as model,
        gold_label as raw_label,
        label_key as source,
        sum(gold.samples)::bigint as samples
    from stored_gold as gold
    join datasets using (dataset_id)
    group by all
    union all
    select dataset, 'predicted', model, raw_label, label_key, sum(counts.samples)::bigint
    from stored_counts as counts
    join (from dataset_runs where status = 'current') using (run_id)
    group by all
)

from read_labels('raw_labels');
