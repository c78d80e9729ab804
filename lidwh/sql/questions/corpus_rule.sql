-- FineWeb2's threshold for each class in `classes`: the median of its scores less their standard
-- deviation, held between 0.3 and 0.9. It is null for a class that has documents and no score.
-- uses: class_documents(), corpus_slices()
with own as not materialized (
    select * replace (language as predicted), null::varchar as slice from class_documents('classes')
)

select
    language,
    documents,
    case when score_median is not null
        then least(greatest(score_median - score_deviation, 0.3), 0.9)::float::varchar::double
    end as threshold
from corpus_slices('own');
