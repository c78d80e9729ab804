-- How many samples have their text in one of the $datasets.
select count(distinct sample_id) as samples
from same_texts
where dataset_id in (select unnest($datasets));
