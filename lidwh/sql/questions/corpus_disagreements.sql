-- Where the runs $a and $b give a document different languages. One row per pair of answers.
-- `relations` says which pairs are no disagreement. share is of the documents with $a's answer.
-- uses: corpus_predictions, as_classes()
with pairs as (
    select
        a.predicted as language,
        b.predicted as other_language,
        count(*) as documents,
        sum(a.bytes)::bigint as bytes,
        count(*) / sum(count(*)) over (partition by a.predicted) as share,
        min(a.id) as example
    from (from as_classes('classes') where run_id = $a) as a
    join (from corpus_predictions where run_id = $b) as b using (shard, position)
    group by a.predicted, b.predicted
)

select pairs.*, other_can_emit
from pairs
left join relations using (language)
where language is distinct from other_language
    and (not $is_named or language in (select language from classes))
    and list_contains(alike, other_language) is not true
order by documents desc, language, other_language
limit $limit;
