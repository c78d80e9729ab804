-- Each class of `bands`, by the share of its sample in `heads` that is among the `suspects`.
-- Its intruder is the suspects' commonest language, and its hosts have the most of those.
-- A class of fewer than five texts has too few to be told from any other, and has no share.
with samples as (
    select language, count(*) as sampled, count(distinct checksum) as texts from heads group by all
),

intruders as materialized (
    select
        language,
        intruder,
        count(*) as intruding,
        sum(count(*)) over (partition by language) as suspects
    from suspects
    group by language, intruder
    qualify row_number() over (partition by language order by intruding desc, intruder) = 1
),

hosts as (
    select language, array_to_string(list(host order by pages desc, host)[:3], ', ') as hosts
    from (
        select language, host, count(*) as pages
        from suspects
        semi join intruders using (language, intruder)
        where host is not null
        group by all
    )
    group by language
)

select
    language,
    documents,
    case when texts >= 5 then coalesce(suspects, 0) / sampled end as suspect_share,
    case when texts >= 5 then intruder end as intruder,
    case when texts >= 5 then hosts end as hosts,
    case when texts >= 5 then coalesce(intruding, 0) / sampled end as intruder_share,
    sampled
from bands
join samples using (language)
left join intruders using (language)
left join hosts using (language)
order by suspect_share desc nulls last, documents desc, language;
