-- One row per dataset name: the version of it that was ingested last.
-- uses: internal.stored_datasets
create or replace view datasets as
select
    dataset,
    dataset_id,
    samples,
    origin,
    revision,
    recipe,
    label_source,
    chosen_at as ingested_at,
    group_column,
    corrections,
    parent,
    change
from internal.stored_datasets
qualify row_number() over (partition by dataset order by chosen_at desc, dataset_id) = 1;
