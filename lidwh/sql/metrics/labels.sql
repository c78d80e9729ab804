-- How each raw label was read.
-- One row per current dataset, side, model and raw label that has rows.
-- model is null on the gold side.
-- uses: internal.gold_counts, internal.stored_counts, datasets, internal.dataset_runs
-- uses: read_labels()
create or replace view labels as
with raw_labels as materialized (
    select
        dataset,
        'gold' as side,
        null as model,
        gold_label as raw_label,
        gold_key as source,
        gold.samples
    from internal.gold_counts as gold
    join datasets using (dataset_id)
    union all
    select dataset, 'predicted', model, raw_label, label_key, sum(counts.samples)::bigint
    from internal.stored_counts as counts
    join (from internal.dataset_runs where status = 'current') using (run_id)
    group by all
)

from read_labels('raw_labels');
