-- What each entry of only_languages means in each dataset by itself.
-- One row per (dataset_id, request, language), where language is a class.
-- An entry is a code or an English name, or several in order of preference, as in 'zho or cmn': the
-- first that is a gold language counts. A closing 'or members' stands for every member of those
-- macrolanguages. A language means all its classes, and srp_Latn or por-BR only that one.
-- An entry that begins with = means only the class of that name, if there is one.
-- Where none is a gold language, they can still have been predicted.
-- uses: gold_classes(), stored_datasets
create or replace macro requested_languages(matching, only_languages, classes) as table
with requests as (
    select request, [request] || string_split(ltrim(request, '='), ' or ') as codes
    from unnest(only_languages::varchar[]) as requests (request)
),

choices as materialized (
    select
        *,
        regexp_extract(code, '^[A-Za-z]{2,3}[-_](\S+)$', 1) as wanted,
        lower(case when wanted = '' then code else regexp_extract(code, '^[A-Za-z]+') end)
            as spelling
    from (
        select request, unnest(codes) as code, generate_subscripts(codes, 1) as preference
        from requests
    )
),

golds as materialized (
    select
        *,
        classes = 'auto' and scored_by = 'language' and (has_scripts or has_varieties) as is_merged
    from gold_classes(matching, classes)
),

spelt as (
    select dataset_id, request, language, detail, wanted, class_script, variety, is_merged,
        preference
    from choices
    join golds on language = spelling
    union all
    select dataset_id, request, language, detail, '', null, null, false, 1000
    from choices
    join golds on macrolanguage = spelling
    where request like '% or members'
    union all
    select dataset_id, request, language, detail, wanted, class_script, variety, is_merged,
        1000 + place
    from choices
    join (
        select *, unnest(spellings) as spelling, generate_subscripts(spellings, 1) as place
        from golds
    ) using (spelling)
),

found as (
    select dataset_id, request, language || detail as class, true as is_gold, 0 as preference
    from choices
    join golds on code = '=' || language || detail or (code = language and not is_iso)
    union all
    select dataset_id, request, language || detail, true, preference
    from spelt
    -- What the gold does not state, such as the region in en-US, narrows nothing.
    qualify case
        when wanted = '' then true
        when is_merged then error(concat(request, ' needs classes := ''script'' or ''variety''.'))
        when regexp_matches(wanted, '^[A-Za-z]{4}$')
            then coalesce(lower(class_script) = lower(wanted), true)
        when count(variety) over (partition by dataset_id, request, language) = 0 then true
        else coalesce(lower(variety) = lower(wanted), false)
    end
    union all
    select dataset_id, request, ltrim(code, '='), false, 5000
    from choices
    cross join stored_datasets
)

select distinct dataset_id, request, class as language, is_gold
from found
qualify preference = min(preference) over (partition by dataset_id, request);
