-- What the verdicts in `ranked` prove of each class, and what more of them would probably add.
-- The forecast gives each unread document the share of right ones in and near its band. Its goal is
-- the laxest cut within $budget more verdicts, or else the next that can be reached.
-- uses: tested_cuts(), expected_outcomes(), first_needs()
with tested as materialized (from tested_cuts('bands', 'ranked')),

chosen as (
    from tested where is_verified qualify cut = max(cut) over (partition by language)
),

tallies as (
    select
        language,
        count(*) filter (is_sampled and is_read) as sampled,
        count(*) filter (is_skipped) as unread,
        count(distinct checksum) filter (not is_read) as left_to_read
    from ranked
    group by language
),

expected as materialized (from expected_outcomes('bands', 'ranked', 0.25)),

likely as materialized (
    select ranked.* replace (coalesce(outcome, right_share) as outcome)
    from ranked
    join expected using (language, band)
),

forecast as materialized (from tested_cuts('bands', 'likely')),

costs as (
    select language, cut, share, is_verified,
        sum(coalesce(verdicts, 0)) over (partition by language order by cut) as verdicts
    from forecast
    left join (
        select language, cut, count(*) as verdicts
        from (
            select language, checksum, min(cut) as cut
            from first_needs('forecast', 'ranked')
            join ranked using (language, turn)
            where not is_read
            group by language, checksum
        )
        group by language, cut
    ) using (language, cut)
),

goals as (
    select language, costs.share, verdicts
    from costs
    left join chosen using (language)
    join tallies using (language)
    where costs.is_verified and costs.cut > coalesce(chosen.cut, -1)
    qualify row_number() over (
        partition by language
        order by if(verdicts <= $budget and sampled > 0, -costs.cut - 1, costs.cut)
    ) = 1
),

classes as (
    select
        language,
        any_value(target) as target,
        sum(bands.documents * right_share) / sum(bands.documents) as right_share
    from bands
    join expected using (language, band)
    group by language
)

select
    language,
    case
        when chosen.cut is not null then 'verified'
        when sampled = 0 then 'no verdicts'
        when is_ruled_out then 'too impure'
        else 'too few verdicts'
    end as status,
    chosen.threshold,
    coalesce(chosen.size - chosen.lost, 0)::bigint as documents,
    coalesce(chosen.share, 0) as kept_share,
    -- The verdicts that chose a cut would flatter it, so it has an estimate only if all were read.
    case when chosen.seen = chosen.size and chosen.lost = 0 then chosen.rights / chosen.size end
        as purity,
    case when chosen.cut is not null then coalesce(purity, target) end as low,
    case when chosen.cut is not null then coalesce(purity, 1) end as high,
    sampled,
    unread,
    case
        when goals.share is not null then greatest(goals.verdicts, 1)
        when status in ('no verdicts', 'too few verdicts') then least(left_to_read, $budget // 2)
    end::bigint as more_verdicts,
    case when sampled > 0 then coalesce(goals.share, chosen.share, 0) end as would_keep,
    case when sampled > 0 then greatest(least(right_share / target, 1), would_keep) end as ceiling,
    target
from classes
join tallies using (language)
join (select language, bool_and(is_blocked) as is_ruled_out from tested group by all) using (language)
left join chosen using (language)
left join goals using (language)
order by language;
