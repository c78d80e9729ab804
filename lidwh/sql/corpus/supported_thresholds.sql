-- The laxest threshold at which the verdicts show a purity of `target`, by the interval's low end.
-- One row per (run_id, language) of `draws`, which is like weighted_draws.
-- Taking the best-looking of all thresholds would flatter it. So they are tested from strict to
-- lax, up to the first that fails. That walk has three starts, which the scores alone decide: where
-- a faultless sample would just be large enough, at the whole sample, and in between.
-- uses: purity_at()
create or replace macro supported_thresholds(draws, target) as table
with scores as (
    select
        run_id,
        language,
        score,
        ntile(200) over (partition by run_id, language order by score) as step
    from query_table(draws)
    where score is not null
),

cuts as materialized (
    select run_id, language, min(score) as threshold from scores group by run_id, language, step
    union
    select run_id, language, null from query_table(draws)
),

curve as (
    select
        *,
        low >= target as passes,
        row_number() over (own order by threshold desc nulls last) as place,
        1.96 ^ 2 * target / (1 - target) as least_size,
        max(effective_size) over own as whole_size,
        max(sampled) over own as verdicts,
        bool_and(low = high) over own as is_census
    from purity_at('cuts', draws)
    window own as (partition by run_id, language)
),

starts as (
    select
        run_id,
        language,
        unnest([
            min(place) filter (effective_size >= least_size),
            min(place) filter (effective_size >= greatest(sqrt(least_size * whole_size),
                least_size)),
            max(place)
        ]) as start
    from curve
    group by run_id, language
),

walks as (
    select
        curve.*,
        bool_and(passes) over (partition by run_id, language, start order by place) as is_supported
    from curve
    join starts using (run_id, language)
    where place >= start
    union all
    select *, passes from curve where is_census -- Every document was judged, so nothing is luck.
),

chosen as (
    select run_id, language, threshold, purity, low, high
    from walks
    where is_supported
    qualify row_number() over (partition by run_id, language order by place desc) = 1
),

-- The verdicts that it would take, if their share of right ones stayed as it is.
wanting as (
    select
        run_id,
        language,
        max(verdicts) as sampled,
        min(coverage) filter (threshold is null) as coverage,
        bool_and(high < target) filter (sampled >= least(verdicts, 10) and verdicts > 0)
            as is_ruled_out,
        min(
            ceil(verdicts * 1.96 ^ 2 * target * (1 - target) / (purity - target) ^ 2
                / effective_size)
        ) filter (purity > target and sampled >= least(verdicts, 10)) as wanted,
        ceil(max(least_size)) as fewest
    from curve
    group by run_id, language
)

select
    run_id,
    language,
    case
        when chosen.low is not null then 'verified'
        when sampled = 0 then 'no verdicts'
        when is_ruled_out then 'too impure'
        else 'too few verdicts'
    end as status,
    threshold,
    purity,
    low,
    high,
    sampled,
    case status
        when 'no verdicts' then least(fewest, documents)
        -- New shards need their share of the sample too.
        when 'too few verdicts'
            then least(
                greatest(
                    coalesce(wanted, greatest(2 * sampled, fewest)) - sampled,
                    ceil(sampled * (1 / coverage - 1)),
                    ceil(sampled / 4)
                ),
                documents - sampled
            )
    end::bigint as more_verdicts
from wanting
join (
    select run_id, language, round(sum(weight)) as documents from query_table(draws) group by all
) using (run_id, language)
left join chosen using (run_id, language);
