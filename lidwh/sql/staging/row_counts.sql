-- Each prediction as a count of one, for filters and slices that the stored counts cannot give.
-- The sample's columns are packed into a struct first, since users name them as they please.
-- uses: stored_predictions, stored_samples, stored_runs, gold_labels(), length_bucket()
create or replace view row_counts as
with packed as (
    select
        _sample.dataset_id,
        _sample.sample_id,
        struct_insert(_sample, _whole := '') as sample
    from (
        select _stored.* exclude (text) replace (coalesce(_stored.script, _labels.script) as script)
        from stored_samples as _stored
        left join gold_labels() as _labels using (dataset_id, gold_label)
    ) as _sample
)

select
    run_id,
    sample.gold_label,
    raw_label,
    length_bucket(sample.n_chars) as bucket,
    1 as samples,
    sample.n_chars,
    sample
from stored_predictions
join (select run_id, dataset_id from stored_runs) using (run_id)
join packed using (dataset_id, sample_id);
