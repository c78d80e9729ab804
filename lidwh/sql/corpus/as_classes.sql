-- The rows of corpus_predictions, with `predicted` as some classes have it, where they do.
-- The classes are given as in corpus_classes, and must not overlap.
-- uses: corpus_predictions
create or replace macro as_classes(classes) as table
select own.* replace (coalesce(named.language, predicted) as predicted)
from corpus_predictions as own
left join (
    select run_id, raw_label, language, unnest(written) as script from query_table(classes)
) as named using (run_id, raw_label, script);
