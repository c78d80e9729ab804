-- One $threshold for one run's $languages, and what it keeps. Without one, FineWeb2's rule: the
-- median of the language's scores less their standard deviation, held between 0.3 and 0.9.
-- uses: corpus_languages, kept_documents()
with cuts as materialized (
    select
        run_id,
        language,
        coalesce($threshold, least(greatest(score_median - score_deviation, 0.3), 0.9))::float
            as threshold
    from corpus_languages
    where language in (select unnest($languages))
)

select
    language,
    'unverified' as status,
    threshold::varchar::double as threshold,
    documents,
    bytes,
    kept_share
from cuts
join kept_documents('cuts') using (run_id, language)
order by language;
