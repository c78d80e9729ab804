-- The rows of corpus_predictions in each of some classes, given as in corpus_classes.
-- uses: corpus_predictions
create or replace macro class_documents(classes) as table
select corpus_predictions.*, language, true as is_kept
from corpus_predictions
join query_table(classes) using (run_id, raw_label)
where written is null or list_contains(written, script);
