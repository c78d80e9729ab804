-- gold_parts with each label's class, which is its language and its detail.
-- uses: gold_parts, classes_of(), class_detail()
create or replace macro gold_classes(matching := 'aligned', classes := 'auto') as table
select
    * replace (
        case
            when matching = 'macrolanguage' then coalesce(macrolanguage, language)
            when matching in ('aligned', 'exact') then language
            else error('The matching must be aligned, exact or macrolanguage.')
        end as language
    ),
    classes_of(classes, default_classes) as scored_by,
    coalesce(class_detail(scored_by, class_script, variety), '') as detail
from gold_parts
where case
    when classes in ('auto', 'language', 'script', 'variety') then true
    else error('The classes must be auto, language, script or variety.')
end;
