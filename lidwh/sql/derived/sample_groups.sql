-- The rows of one dataset that succeed and fail together. One row per sample.
-- A group is the rows that agree in the $group_column, or else the copies of one text. A text that
-- stands in several groups goes to the first, which leaves the groups themselves apart.
-- `lot` is what the bootstrap resamples. `chooses` splits the dataset in two for thresholds, and
-- never splits a group: texts go by their hash, and named groups, which may be few, in turn.
-- uses: internal.stored_samples, short_hash(), group_number()
with texts as not materialized (
    select
        dataset_id,
        sample_id,
        short_hash(coalesce(text, sample_id::varchar)) as text_hash,
        columns([coalesce($group_column, 'gold_label')]) as cell
    from internal.stored_samples
),

grouped as materialized (
    select dataset_id, sample_id, text_hash as group_id, text_hash & 128 = 0 as chooses
    from texts
    where $group_column is null
    union all
    select *, dense_rank() over (order by group_id) % 2 = 1
    from (
        select
            dataset_id,
            sample_id,
            coalesce(min(short_hash('group ' || cell)) over (partition by text_hash), text_hash)
                as group_id
        from texts
        where $group_column is not null
    )
)

select *, group_number(group_id, (select count(distinct group_id) from grouped)) as lot
from grouped;
