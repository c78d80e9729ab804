-- The class of each gold label. One row per (dataset_id, gold_label).
-- gold is null for a label that gives no language, such as und.
-- uses: stored_datasets, label_map
create or replace macro gold_labels(matching := 'aligned') as table
with labels as (
    select dataset_id, label_source as source, unnest(gold_labels) as raw_label
    from stored_datasets
)

select
    dataset_id,
    raw_label as gold_label,
    case
        when matching = 'macrolanguage' then coalesce(macrolanguage, language)
        when matching in ('aligned', 'exact') then language
        else error('The matching must be aligned, exact or macrolanguage.')
    end as gold,
    script,
    macrolanguage
from labels
join label_map using (source, raw_label);
