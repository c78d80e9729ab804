-- Splits each dataset in two, and never a group. One row per (dataset_id, sample_id).
-- Texts are split by their hash. Named groups may be few, so they are dealt in turn.
-- uses: sample_groups, stored_datasets
create or replace view sample_halves as
select dataset_id, sample_id, group_id & 128 = 0 as chooses
from sample_groups
semi join (from stored_datasets where group_column is null) using (dataset_id)
union all
select dataset_id, sample_id, dense_rank() over (partition by dataset_id order by group_id) % 2 = 1
from sample_groups
semi join (from stored_datasets where group_column is not null) using (dataset_id);
