-- The plans that still speak for their class. One row per sheet and class.
-- A correction that moves a label into a language, or out of it, makes other documents its own.
-- A sample from before was not drawn from those, so it no longer counts. Its verdicts do.
-- 0.2.0 drew all copies of a document together, so its samples are void where those are common.
-- uses: internal.stored_sheets, internal.shown_corpus_runs, internal.corpus_labels
-- uses: internal.stored_documents, internal.stored_corpora, class_language()
create or replace view internal.plans as
with listed as materialized (
    select run_id, drawn_at, corrected, unnest(plans, max_depth := 2) from internal.stored_sheets
    union all by name
    select
        run_id, drawn_at, corrected, contents, unnest(languages) as language,
        'bands' as plan_id, 'given' as kind
    from internal.stored_sheets
    where plans is null
),

copied as (
    select run_id, language
    from internal.stored_documents
    join (
        select run_id, raw_label, language, shard_id
        from (from internal.corpus_labels semi join (from listed where plan_id = 'bands')
            using (run_id, language))
        join (select corpus, unnest(shards, max_depth := 2) from internal.stored_corpora)
            using (corpus)
    ) using (run_id, raw_label, shard_id)
    group by run_id, language
    having count(distinct hash(id, checksum)) < 0.99 * count(*)
)

select listed.* exclude (corrected)
from listed
join internal.shown_corpus_runs as runs using (run_id)
anti join copied
    on copied.run_id = listed.run_id and copied.language = listed.language and plan_id = 'bands'
where coalesce(list_filter(
        listed.corrected, lambda x: class_language(listed.language) in (x.language, x.was)), [])
    = coalesce(list_filter(
        runs.corrected, lambda x: class_language(listed.language) in (x.language, x.was)), []);
