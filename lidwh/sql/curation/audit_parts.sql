-- Deals the rows into parts of about $rows_a_part, which are audited one by one.
-- Every part also learns from the first 100 rows of each language, so that it knows the small
-- languages too. It judges only its own rows, and none that is not of one language.
with shuffled as (
    select row_id, row_number() over (partition by gold order by draw, row_id) as place
    from (select row_id, gold, draw($seed, text) as draw from kept)
    where gold not in ('zxx', 'other') and not contains(gold, ',')
),

dealt as (
    select row_id, place, parts, place % parts as own_part
    from shuffled
    cross join (select ceil(count(*) / $rows_a_part)::bigint as parts from shuffled)
),

members as (
    select row_id, own_part, unnest(range(parts)) as part from dealt where place <= 100
    union all
    select row_id, own_part, own_part from dealt where place > 100
)

select part, part = own_part as is_judged, row_id, text, gold, macrolanguage
from members
join kept using (row_id)
order by part, row_id;
