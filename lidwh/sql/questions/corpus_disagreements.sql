-- Where the runs $a and $b give a document different languages. One row per pair of answers.
-- A macrolanguage and its usual member are one. share is of the documents with that answer of $a.
-- uses: corpus_predictions, internal.corpus_labels
with pairs as (
    select
        a.predicted as language,
        b.predicted as other_language,
        count(*) as documents,
        sum(a.bytes)::bigint as bytes,
        count(*) / sum(count(*)) over (partition by a.predicted) as share,
        min(a.id) as example
    from (from corpus_predictions where run_id = $a) as a
    join (from corpus_predictions where run_id = $b) as b using (shard, position)
    group by a.predicted, b.predicted
)

select *
from pairs
where language is distinct from other_language
    and ($languages is null or list_contains($languages, language))
    and not exists (
        from internal.corpus_labels as labels
        where labels.language = pairs.language and list_contains(same_as, other_language)
    )
order by documents desc, language, other_language
limit $limit;
