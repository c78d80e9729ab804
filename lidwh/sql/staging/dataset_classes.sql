-- What each dataset's gold labels tell apart. One row per dataset_id that has any.
-- uses: gold_parts
create or replace view dataset_classes as
select
    dataset_id,
    default_classes,
    bool_or(has_scripts) as has_scripts,
    list(distinct language) filter (has_varieties) as with_varieties
from gold_parts
group by dataset_id, default_classes;
