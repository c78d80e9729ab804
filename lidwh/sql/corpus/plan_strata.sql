-- How many documents each shard adds to each stratum of some plans, given the shards' `sizes` now.
-- One row per (run_id, language, plan_id, content, band). A stratum is a band in a cohort: the
-- shards that one sheet was the first to draw from. Later ones have had fewer chances.
create or replace macro plan_strata(sizes, plans) as table
with stored as (
    select * exclude (bands), generate_subscripts(bands, 1) - 1 as band, unnest(bands) as in_band
    from (
        select run_id, language, plan_id, kind, drawn_at, unnest(shards, max_depth := 2)
        from query_table(plans)
    )
),

shards as (
    select run_id, language, content, sum(documents) as whole, sum(documents) filter (is_kept) as kept
    from query_table(sizes)
    group by all
)

select
    run_id, language, plan_id, drawn_at as cohort, content, band,
    in_band / documents * case kind when 'audit' then kept else whole end as documents,
    in_band / documents as share
from stored
join shards using (run_id, language, content)
where in_band > 0
union all
select
    run_id, language, plan_id, cohort, content, band,
    sum(documents), sum(documents) / any_value(whole)
from (
    select run_id, language, plan_id, content, min(drawn_at) as cohort
    from query_table(plans), unnest(contents) as listed (content)
    group by all
)
join query_table(sizes) using (run_id, language, content)
join shards using (run_id, language, content)
group by all;
