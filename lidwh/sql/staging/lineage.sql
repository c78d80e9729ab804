-- Where each dataset's texts come from. One row per (dataset_id, name), in lower case: its own
-- name, and those of the datasets that it is a copy, a sample or a build of.
-- The recorded lineage outlives a parent. Version 0.1.0 recorded none, so its origins stand in.
-- uses: internal.stored_datasets
create or replace view lineage as
with recursive unrecorded as (from internal.stored_datasets where lineage is null),

parents as (
    select dataset_id, revision as parent_id from internal.stored_datasets where parent is not null
    union all
    select dataset_id, unnest(json_extract_string(recipe, '$.sources[*].dataset_id'))
    from internal.stored_datasets
),

ancestors (dataset_id, ancestor_id) as (
    select dataset_id, dataset_id from internal.stored_datasets
    union
    select ancestors.dataset_id, parent_id
    from ancestors
    join parents on parents.dataset_id = ancestor_id
),

origins (origin, name) as (
    values
        ('gflanguages', 'udhr'),
        ('cis-lmu/udhr-lid', 'udhr'),
        ('commoncrawl/CommonLID', 'commonlid'),
        ('commoncrawl/commonlid-cache_commonlid_nano', 'commonlid'),
        ('openlanguagedata/flores_plus', 'flores_dev'),
        ('commoncrawl/commonlid-cache_bibles_300_iso639_3', 'bibles_300'),
        ('papluca/language-identification', 'papluca')
),

names as (
    select dataset_id, unnest([dataset] || coalesce(lineage, [])) as name
    from internal.stored_datasets
    union all
    select dataset_id, name from unrecorded join origins using (origin)
    union all
    select dataset_id, regexp_replace(dataset, '(_nano)?(_imported.*|_rebuilt)$', '')
    from unrecorded
    where origin = 'commonlid results' or dataset in ('bibles_300_rebuilt', 'smolsent_300_rebuilt')
)

select distinct ancestors.dataset_id, lower(name) as name
from ancestors
join names on names.dataset_id = ancestor_id;
