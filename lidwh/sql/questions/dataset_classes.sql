-- What the gold labels of the $datasets tell apart, and the classes that each is scored by.
-- uses: gold_scorings()
select
    dataset_id,
    split_part(scoring, ' ', 2) as classes,
    has_scripts as script,
    has_varieties as variety
from gold_scorings($matching, $classes)
where dataset_id in (select unnest($datasets::varchar[]));
