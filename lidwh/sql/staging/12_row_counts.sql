-- Each prediction as a count of one, for filters and slices that the stored counts cannot give.
create or replace view row_counts as
select
    run_id,
    sample.gold_label,
    raw_label,
    length_bucket(sample.n_chars) as bucket,
    1 as samples,
    sample.n_chars,
    struct_insert(sample, _whole := '') as sample
from stored_predictions
join (select run_id, dataset_id from stored_runs) using (run_id)
join (
    select stored.* replace (coalesce(stored.script, labels.script) as script)
    from stored_samples as stored
    left join gold_labels() as labels using (dataset_id, gold_label)
) as sample using (dataset_id, sample_id);
