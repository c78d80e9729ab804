-- Counts with both sides mapped to classes. Every ranking starts here.
-- max_length keeps texts of up to that many characters. slice_by names a column of `samples`,
-- whose values become `slice`. With neither, and no script classes, no prediction is read.
-- uses: bucket_counts, counted_rows(), sliced_counts, selected_runs(), dataset_classes
-- uses: classified()
create or replace macro counts(
    matching := 'aligned', only_runs := null, max_length := null,
    classes := 'auto', slice_by := null
) as table
with counted_runs as materialized (
    select run_id, dataset_id, model, dataset, label_key, default_classes = 'script' as by_script
    from selected_runs(only_runs)
    left join dataset_classes using (dataset_id)
),

script_runs as (from counted_runs where by_script),

row_counts as (from counted_rows('counted_runs')),

default_counts as (
    from bucket_counts anti join script_runs using (run_id)
    union all
    from counted_rows('script_runs')
),

raw_counts as not materialized (
    select
        cells.* exclude (sample),
        runs.model,
        runs.dataset,
        runs.dataset_id,
        runs.label_key,
        coalesce(struct_extract(cells.sample, coalesce(slice_by, '_whole'))::varchar, '') as slice
    from query_table(
        case
            when slice_by is not null then 'sliced_counts'
            when max_length is not null or classes = 'script' then 'row_counts'
            when classes = 'auto' then 'default_counts'
            else 'bucket_counts'
        end
    ) as cells
    join counted_runs as runs using (run_id)
    where max_length is null or cells.n_chars <= max_length
)

select run_id, model, dataset, slice, gold, predicted, bucket, samples
from classified('raw_counts', matching, classes);
