-- counted_rows with every column of the sample, for slices.
-- The columns are packed into a struct first, since users name them as they please.
-- uses: stored_predictions, stored_samples, stored_runs, gold_labels(), length_bucket()
create or replace view sliced_counts as
with packed as (
    select
        _sample.dataset_id,
        _sample.sample_id,
        _sample._own.script,
        _sample._own.beginning,
        struct_insert(_sample, _whole := '') as sample
    from (
        select
            _stored.* exclude (text) replace (coalesce(_stored.script, _labels.script) as script),
            {'script': _stored.script, 'beginning': left(_stored.text, 200)} as _own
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
    packed.script,
    beginning,
    sample
from stored_predictions
join (select run_id, dataset_id from stored_runs) using (run_id)
join packed using (dataset_id, sample_id);
