-- One corpus by shard, by host, or by the field whose values are in `field_values`.
-- uses: sliced_documents(), corpus_slices(), as_classes()
with classed as not materialized (from as_classes('classes')),

sliced as not materialized (from sliced_documents('classed', $by, 'field_values'))

select *
from corpus_slices('sliced')
where not $is_named or language in (select language from classes)
order by model, documents desc, slice, language
limit $limit;
