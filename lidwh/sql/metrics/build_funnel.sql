-- One row per (dataset, step) of a build. Splitting and editions add rows; no other step does.
-- lost_most names the five languages that lost the largest share, as dropped/rows.
-- uses: internal.stored_funnel, datasets
create or replace view build_funnel as
with by_language as (
    select
        dataset_id,
        position,
        step,
        gold,
        coalesce(sum(samples) filter (reason is not null), 0)::bigint as lost,
        sum(samples)::bigint as seen
    from internal.stored_funnel
    group by dataset_id, position, step, gold
),

steps as (
    select
        dataset_id,
        position,
        step,
        sum(lost)::bigint as dropped,
        sum(seen - lost)::bigint as rows_out,
        coalesce(len(list_distinct(flatten(
            list(string_split(gold, ',')) filter (seen > lost and gold <> 'zxx')
        ))), 0) as languages,
        list(gold || ' ' || lost || '/' || seen order by lost / seen desc, lost desc, gold)
        filter (lost > 0 and gold is not null) as losers
    from by_language
    group by dataset_id, position, step
),

by_reason as (
    select dataset_id, position, reason, sum(samples) as lost
    from internal.stored_funnel
    where reason is not null
    group by dataset_id, position, reason
),

explanations as (
    select
        dataset_id,
        position,
        string_agg(reason || ' ' || lost, ', ' order by lost desc, reason) as reasons
    from by_reason
    group by dataset_id, position
)

select
    dataset,
    position,
    step,
    coalesce(
        lag(rows_out) over (partition by dataset_id order by position), rows_out + dropped
    ) as rows_in,
    dropped,
    rows_out,
    languages,
    reasons,
    array_to_string(losers[1:5], ', ') as lost_most
from steps
join datasets using (dataset_id)
left join explanations using (dataset_id, position)
order by dataset, position;
