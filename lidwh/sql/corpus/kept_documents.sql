-- What a threshold keeps of a language. One row per (run_id, language) of `cuts`.
-- judged counts the verdicts on its documents, whichever model they were drawn for.
-- uses: corpus_predictions, verdicts, label_verdicts()
create or replace macro kept_documents(cuts) as table
with documents as not materialized (
    select *, threshold is null or (score >= threshold) is true as is_kept
    from (select *, predicted as language from corpus_predictions)
    join query_table(cuts) using (run_id, language)
),

seen as materialized (
    from documents semi join verdicts using (corpus, checksum) where is_kept
)

select sizes.*, coalesce(judged, 0) as judged
from (
    select
        run_id,
        language,
        count(*) filter (is_kept) as documents,
        coalesce(sum(bytes) filter (is_kept), 0)::bigint as bytes,
        avg(is_kept::integer) as kept_share
    from documents
    group by all
) as sizes
left join (
    select run_id, language, count(distinct (verdict_id, checksum)) as judged
    from label_verdicts('seen')
    group by all
) using (run_id, language);
