-- What the gold labels of the $datasets tell apart, and the classes that each is scored by.
-- uses: dataset_classes, classes_of()
select
    dataset_id,
    classes_of($asked, default_classes) as classes,
    coalesce(has_scripts, false) as script,
    with_varieties is not null as variety
from unnest($datasets::varchar[]) as asked (dataset_id)
left join dataset_classes using (dataset_id);
