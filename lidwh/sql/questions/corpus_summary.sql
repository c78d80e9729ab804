-- The rows of corpus_languages, for the `classes` that were named or else for all.
-- uses: as_classes(), language_summary()
with whole as not materialized (select *, null::varchar as slice from as_classes('classes'))

select *
from language_summary('whole') as summary
where not $is_named
    or exists (from classes where (run_id, language) = (summary.run_id, summary.language))
order by model, documents desc, language
limit $limit;
