-- Documents, bytes and the spread of scores. One row per (corpus, model, language).
-- uses: corpus_predictions, internal.corpus_labels, corpus_slices()
create or replace view corpus_languages as
with whole as not materialized (select *, null::varchar as slice from corpus_predictions)

select corpus, model, language, name, slices.* exclude (corpus, model, language, slice)
from corpus_slices('whole') as slices
left join (select distinct run_id, language, name from internal.corpus_labels)
    using (run_id, language)
order by corpus, model, documents desc, language;
