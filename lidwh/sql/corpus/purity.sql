-- How much of each label is truly that language. One row per (corpus, model, language).
-- Non-language counts as wrong. sampled counts the verdicts that the estimate rests on: those on
-- documents that were drawn at random for this run.
-- uses: purity_at(), kept_documents(), internal.weighted_draws, internal.corpus_labels
create or replace macro purity(cuts) as table
with draws as materialized (from internal.weighted_draws)

select
    corpus, model, language, name, documents, judged, purity, low, high, sampled, coverage,
    threshold
from purity_at(cuts, 'draws')
join kept_documents(cuts) using (run_id, language)
join (select distinct run_id, corpus, model, language, name from internal.corpus_labels)
    using (run_id, language)
order by corpus, model, judged = 0, documents desc, language;

create or replace view purity as
with uncut as materialized (
    select distinct run_id, language, null::float as threshold
    from internal.corpus_labels
    where language is not null
)

select * exclude (threshold) from purity('uncut');
