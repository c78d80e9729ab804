-- How many samples have each gold label. One row per (dataset_id, gold_label).
-- uses: internal.stored_datasets
create or replace view internal.gold_counts as
select dataset_id, gold_key, gold_label, sum(samples)::bigint as samples
from (
    select dataset_id, gold_key, unnest(gold_counts, recursive := true)
    from internal.stored_datasets
)
group by all;
