-- The gold classes that the names in $requests mean in the $datasets.
-- uses: requested_languages()
select distinct request, language
from requested_languages($matching, $requests, $classes)
where is_gold and dataset_id in (select unnest($datasets::varchar[]))
order by language;
