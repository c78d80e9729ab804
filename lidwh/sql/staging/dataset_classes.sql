-- What each dataset's gold labels tell apart. One row per dataset_id that has any.
-- A dataset of one language would make every model that names it perfect, so by default it is
-- scored by the finer classes that it has.
-- uses: gold_parts
create or replace view dataset_classes as
with languages as (
    select
        dataset_id,
        language,
        is_language,
        count(distinct class_script) > 1 as has_scripts,
        count(distinct coalesce(variety, '')) > 1 as has_varieties
    from gold_parts
    group by dataset_id, language, is_language
)

select
    dataset_id,
    bool_or(has_scripts) as has_scripts,
    list(language) filter (has_varieties) as with_varieties,
    case
        when count(*) filter (is_language) > 1 then 'language'
        when bool_or(has_varieties) then 'variety'
        when bool_or(has_scripts) then 'script'
        else 'language'
    end as default_classes
from languages
group by dataset_id;
