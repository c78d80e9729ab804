-- What each entry of only_languages means in each dataset by itself.
-- One row per (dataset_id, request, language).
-- An entry is a code, or several in order of preference, as in 'zho or cmn': the first that is a
-- gold language counts. A closing 'or members' stands for every member of those macrolanguages.
-- Where none is a gold language, they can still have been predicted.
-- uses: gold_labels(), stored_datasets
create or replace macro requested_languages(matching, only_languages) as table
with requests as (
    select request, [request] || string_split(request, ' or ') as codes
    from unnest(only_languages::varchar[]) as requests (request)
),

choices as (
    select request, unnest(codes) as code, generate_subscripts(codes, 1) as preference
    from requests
),

golds as materialized (select distinct dataset_id, gold, macrolanguage from gold_labels(matching)),

found as (
    select dataset_id, request, gold as language, true as is_gold, preference
    from choices
    join golds on gold = code
    union all
    select dataset_id, request, gold, true, 1000
    from choices
    join golds on macrolanguage = code
    where request like '% or members'
    union all
    select dataset_id, request, code, false, 1001
    from choices
    cross join stored_datasets
)

select distinct dataset_id, request, language, is_gold
from found
qualify preference = min(preference) over (partition by dataset_id, request);
