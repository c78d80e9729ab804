-- The rows that succeed and fail together. One row per (dataset_id, sample_id).
-- A group is the rows that agree in the dataset's group column, or else the copies of one text.
-- A text that stands in several groups goes to the first, which leaves the groups themselves apart.
-- uses: stored_texts, stored_samples, stored_datasets, short_hash()
create or replace view sample_groups as
with grouped as (
    select dataset_id, group_column from stored_datasets where group_column is not null
),

texts as not materialized (
    select dataset_id, sample_id, short_hash(coalesce(text, sample_id::varchar)) as text_hash
    from stored_texts
),

cells as (
    select _row.dataset_id, _row.sample_id, to_json(_row) ->> ('/' || _grouped.pointer) as cell
    from (select * exclude (text) from stored_samples) as _row
    join (
        select dataset_id, replace(replace(group_column, '~', '~0'), '/', '~1') as pointer
        from grouped
    ) as _grouped on _grouped.dataset_id = _row.dataset_id
)

select dataset_id, sample_id, text_hash as group_id
from texts
anti join grouped using (dataset_id)
union all
select
    dataset_id,
    sample_id,
    coalesce(min(short_hash('group ' || cell)) over (partition by dataset_id, text_hash), text_hash)
from texts
join cells using (dataset_id, sample_id);
