-- Deals the rows into parts of about $rows_a_part, which are audited one by one.
-- A language is spread over no more parts than leave it 500 rows in each to learn from.
with shuffled as (
    select row_id, gold, row_number() over (partition by gold order by draw, row_id) as place
    from (select row_id, gold, draw($seed, text) as draw from kept where gold <> 'zxx')
),

languages as (
    select
        gold,
        ceil(sum(count(*)) over () / $rows_a_part)::bigint as parts,
        least(parts, greatest(1, count(*) // 500)) as spread,
        row_number() over (order by gold) as first_part
    from shuffled
    group by gold
)

select (first_part + place % spread) % parts as part, row_id, text, gold, macrolanguage
from kept
join (select row_id, place from shuffled) using (row_id)
join languages using (gold)
order by part, row_id;
