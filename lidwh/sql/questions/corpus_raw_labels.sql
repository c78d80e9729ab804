-- Like the view labels, for the runs on one corpus. label_map has their labels under their ids.
-- uses: corpus_predictions, read_labels()
with raw_labels as materialized (
    select
        corpus as dataset,
        'predicted' as side,
        model,
        raw_label,
        run_id as source,
        count(*) as samples
    from corpus_predictions
    group by all
)

select * rename (dataset as corpus) from read_labels('raw_labels');
