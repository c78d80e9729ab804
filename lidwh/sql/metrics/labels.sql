-- How each raw label was read.
-- One row per current dataset, side, model and raw label that has rows.
-- read_as is the label by itself, before any matching. model is null on the gold side.
-- uses: stored_gold, stored_counts, datasets, runs, label_map, as_set()
create or replace view labels as
with raw_labels as (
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
    join (from runs where status = 'current') using (run_id)
    group by all
)

select
    dataset,
    side,
    model,
    raw_label,
    as_set(list(tag)) as read_as,
    as_set(list(language)) as language,
    as_set(list(script)) as script,
    as_set(list(variety)) as variety,
    string_agg(name, ', ' order by tag) as name,
    samples,
    case
        when bool_or(is_corrected) then 'corrected'
        when bool_or(not is_iso and language <> 'other') then 'unknown'
    end as status
from raw_labels
join label_map using (source, raw_label)
group by dataset, side, model, raw_label, samples
order by dataset, side, model, samples desc, raw_label;
