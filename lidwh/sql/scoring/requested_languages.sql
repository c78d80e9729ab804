-- What each entry of only_languages means in each dataset by itself.
-- One row per (dataset_id, pass, request, language), where language is a class.
-- An entry is a code or an English name, or several in order of preference, as in 'zho or cmn': the
-- first that is a gold language counts. A language means all its classes, and srp_Latn or por-BR
-- only that one. An entry that begins with = means only the class of that name, if there is one.
-- Where none is a gold language, they can still have been predicted.
-- uses: internal.gold_parts
create or replace macro requested_languages(scored, only_languages, classes) as table
with places as materialized (
    select distinct dataset_id, pass, gold_key, scoring, with_members from query_table(scored)
),

choices as materialized (
    select
        *,
        regexp_extract(code, '^[A-Za-z]{2,3}[-_](\S+)$', 1) as wanted,
        lower(case when wanted = '' then code else regexp_extract(code, '^[A-Za-z]+') end)
            as spelling
    from (
        select request, unnest(codes) as code, generate_subscripts(codes, 1) as preference
        from (
            select request, [request] || string_split(ltrim(request, '='), ' or ') as codes
            from unnest(only_languages::varchar[]) as requests (request)
        )
    )
),

golds as materialized (
    from places
    join internal.gold_parts using (gold_key, scoring)
    where only_languages is not null
),

-- A class's own code comes first, then its macrolanguage if that stands for its members, and then
-- its other spellings.
spelt as (
    select
        golds.*,
        request,
        case when place = 2 then '' else wanted end as narrowed_to,
        case when place = 1 then preference else 1000 + place end as preference
    from choices
    join (
        select *, unnest(names) as spelling, generate_subscripts(names, 1) as place
        from (
            select *, [language, case when with_members then macrolanguage end] || spellings
                as names
            from golds
        )
    ) as golds using (spelling)
),

found as (
    select dataset_id, pass, request, class, true as is_gold, 0 as preference
    from choices
    join (
        select *, unnest(['=' || class, case when not is_iso then language end]) as code from golds
    )
        using (code)
    union all
    select dataset_id, pass, request, class, true, preference
    from spelt
    -- What the gold does not state, such as the region in en-US, narrows nothing.
    qualify case
        when narrowed_to = '' then true
        when classes = 'auto' and is_merged
            then error(concat(request, ' needs classes := ''script'' or ''variety''.'))
        when regexp_matches(narrowed_to, '^[A-Za-z]{4}$')
            then coalesce(lower(script) = lower(narrowed_to), true)
        when count(variety) over (partition by dataset_id, pass, request, language) = 0 then true
        else coalesce(lower(variety) = lower(narrowed_to), false)
    end
    union all
    select dataset_id, pass, request, ltrim(code, '='), false, 5000
    from choices
    cross join places
)

select distinct dataset_id, pass, request, class as language, is_gold
from found
qualify preference = min(preference) over (partition by dataset_id, pass, request);
