-- Counts with both sides mapped to languages. Every ranking starts here.
-- max_length keeps texts of up to that many characters. slice_by names a column of `samples`,
-- whose values become `slice`. With neither, no prediction is read.
-- uses: bucket_counts, row_counts, selected_runs(), gold_labels(), label_matches()
create or replace macro counts(
    matching := 'aligned', only_runs := null, max_length := null, slice_by := null
) as table
select
    run_id,
    runs.model,
    runs.dataset,
    coalesce(struct_extract(cells.sample, coalesce(slice_by, '_whole'))::varchar, '') as slice,
    labels.gold,
    case
        -- Only the stock shell can see a run before it sees that run's labels.
        when getvariable('lidwh_has_snapshot') is null and (
            (cells.raw_label is not null and matches.raw_label is null)
            or (cells.gold_label is not null and labels.gold_label is null)
        ) then error('An ingest finished mid-query. Run it again.')
        else matches.predicted
    end as predicted,
    cells.bucket,
    cells.samples
from query_table(
    case when max_length is null and slice_by is null then 'bucket_counts' else 'row_counts' end
) as cells
join selected_runs(only_runs) as runs using (run_id)
left join gold_labels(matching) as labels using (dataset_id, gold_label)
left join label_matches(matching) as matches using (dataset_id, label_source, raw_label)
where max_length is null or cells.n_chars <= max_length;
