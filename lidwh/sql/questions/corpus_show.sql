-- Up to $rows documents of the run $a in each class of $languages, or of all, in a fixed shuffle.
-- With $value, only those of that slice. With $b, only those on which that run disagrees, by
-- `relations`, and says one of $others if those are given. With $only_suspects, only `suspects`.
-- 'und' stands for no answer.
-- uses: as_classes(), sliced_documents(), corpus_predictions
with own as not materialized (
    select *, coalesce(predicted, 'und') as language from as_classes('classes') where run_id = $a
),

candidates as (
    select
        documents.*,
        coalesce(intruder, other.predicted, if($b is null, null, 'und')) as other_language
    from sliced_documents('own', $by, 'field_values') as documents
    left join (from corpus_predictions where run_id = $b) as other using (shard, position)
    left join suspects on (suspects.shard, suspects.position) = (documents.shard, documents.position)
    left join relations on relations.language = documents.language
    where ($languages is null or list_contains($languages, documents.language))
        and ($value is null or slice = $value)
        and (not $only_suspects or intruder is not null)
        and ($b is null or (
            other_language <> documents.language and list_contains(alike, other_language) is not true
        ))
        and ($others is null or list_contains($others, other_language))
)

select unnest(documents, max_depth := 2), total
from (
    select
        min_by(
            {
                'language': language, 'other_language': other_language, 'score': score,
                'host': host, 'id': id, 'content': content, 'position': position,
                'checksum': checksum
            },
            hash(checksum, position),
            $rows::bigint
        ) as documents,
        count(*) as total
    from candidates
    group by language
    order by total desc, language
);
