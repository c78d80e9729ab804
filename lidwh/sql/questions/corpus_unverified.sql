-- One $threshold for one run's $languages, and what it keeps. Without one, FineWeb2's rule: the
-- median of the language's scores less their standard deviation, held between 0.3 and 0.9.
-- A language that was asked for by name has a row even if it has no document yet.
-- uses: corpus_languages, internal.shown_corpus_runs, kept_documents()
with cuts as materialized (
    select
        run_id,
        language,
        case
            when $threshold is not null or documents is null then $otherwise
            else least(greatest(score_median - score_deviation, 0.3), 0.9)
        end::float as threshold
    from (select run_id, unnest($languages) as language from internal.shown_corpus_runs)
    left join corpus_languages using (run_id, language)
    where $is_named or documents is not null
)

select
    language,
    'unverified' as status,
    threshold::varchar::double as threshold,
    coalesce(documents, 0) as documents,
    coalesce(bytes, 0) as bytes,
    kept_share
from cuts
left join kept_documents('cuts') using (run_id, language)
order by language;
