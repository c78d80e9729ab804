-- Counts with both sides mapped to languages. Every ranking starts here.
-- max_length keeps texts of up to that many characters. slice_by names a column of `samples`,
-- whose values become `slice`. With neither, no prediction is read.
-- uses: bucket_counts, row_counts, selected_runs(), gold_labels(), label_matches(), if_mapped()
create or replace macro counts(
    matching := 'aligned', only_runs := null, max_length := null, slice_by := null
) as table
select
    run_id,
    runs.model,
    runs.dataset,
    coalesce(struct_extract(cells.sample, coalesce(slice_by, '_whole'))::varchar, '') as slice,
    if_mapped(cells.gold_label, labels.gold_label, labels.gold) as gold,
    if_mapped(cells.raw_label, matches.raw_label, matches.predicted) as predicted,
    cells.bucket,
    cells.samples
from query_table(
    case when max_length is null and slice_by is null then 'bucket_counts' else 'row_counts' end
) as cells
join selected_runs(only_runs) as runs using (run_id)
left join gold_labels(matching) as labels using (dataset_id, gold_label)
left join label_matches(matching) as matches using (dataset_id, label_source, raw_label)
where max_length is null or cells.n_chars <= max_length;
