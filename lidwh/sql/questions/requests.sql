-- The gold classes that the names in $requests mean in the $datasets.
-- uses: gold_scorings(), requested_languages()
with scored as (
    from gold_scorings($matching, $classes)
    where dataset_id in (select unnest($datasets::varchar[]))
)

select distinct request, language
from requested_languages('scored', $requests, 'language')
where is_gold
order by language;
