-- Within each edition: languages with fewer than $least rows, and the rows beyond $most.
with shuffled as (
    select
        row_id,
        count(*) over (partition by edition, gold) as available,
        row_number() over (partition by edition, gold order by draw, row_id) as place
    from (select row_id, edition, gold, draw($seed, text) as draw from kept)
)

select
    row_id,
    case when available < $least then 'too_few_rows' else 'over_cap' end as reason,
    null as detail
from shuffled
where available < $least or place > $most::bigint;
