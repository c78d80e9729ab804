-- Counts with both sides mapped to classes. Every ranking starts here.
-- max_length keeps texts of up to that many characters. slice_by names a column of `samples`,
-- whose values become `slice`. With neither, and no script classes, no prediction is read.
-- uses: bucket_counts, default_counts, row_counts, sliced_counts, selected_runs(), classified()
create or replace macro counts(
    matching := 'aligned', only_runs := null, max_length := null, classes := 'auto', slice_by := null
) as table
with raw_counts as not materialized (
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
    join selected_runs(only_runs) as runs using (run_id)
    where max_length is null or cells.n_chars <= max_length
)

select run_id, model, dataset, slice, gold, predicted, bucket, samples
from classified('raw_counts', matching, classes);
