-- What the verdicts support for one run's $languages, and what that keeps.
-- uses: supported_thresholds(), internal.weighted_draws, kept_documents()
with draws as materialized (
    from internal.weighted_draws where language in (select unnest($languages))
),

found as materialized (from supported_thresholds('draws', $target)),

cuts as materialized (select run_id, language, threshold from found where status = 'verified')

select
    language,
    status,
    threshold::varchar::double as threshold,
    coalesce(documents, 0) as documents,
    coalesce(bytes, 0) as bytes,
    coalesce(kept_share, 0) as kept_share,
    found.* exclude (run_id, language, status, threshold)
from found
left join kept_documents('cuts') using (run_id, language)
order by language;
