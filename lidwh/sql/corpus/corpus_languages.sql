-- Documents, bytes and the spread of scores. One row per (corpus, model, language).
-- uses: corpus_predictions, language_summary()
create or replace view corpus_languages as
with whole as not materialized (select *, null::varchar as slice from corpus_predictions)

from language_summary('whole');
