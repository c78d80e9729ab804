-- Within each edition: languages with fewer than $least rows, and the rows beyond $most.
-- A row with a set of labels counts towards each, and is capped with the others of its set.
with sizes as (
    select edition, gold, min(samples) as available
    from (
        select edition, gold, sum(samples) over (partition by edition, language) as samples
        from (
            select edition, gold, unnest(string_split(gold, ',')) as language, count(*) as samples
            from kept
            group by edition, gold
        )
    )
    group by edition, gold
),

shuffled as (
    select
        row_id,
        available,
        row_number() over (partition by edition, gold order by draw, row_id) as place
    from (select row_id, edition, gold, draw($seed, text) as draw from kept)
    join sizes using (edition, gold)
)

select
    row_id,
    case when available < $least then 'too_few_rows' else 'over_cap' end as reason,
    null as detail
from shuffled
where available < $least or place > $most::bigint;
