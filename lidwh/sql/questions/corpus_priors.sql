-- The random samples that plans go on from, named in $priors by their language and id.
-- One row per (language, content, band).
-- A stratum's draws take the lots below its chance, evenly and in the order that they were drawn.
-- uses: class_documents(), internal.plans, plan_strata(), weighted_draws(), score_band()
with sizes as materialized (
    select run_id, language, is_kept, content, score_band(score) as band, count(*) as documents
    from class_documents('classes')
    group by all
),

given as materialized (
    from internal.plans
    semi join classes using (run_id, language)
    where list_contains($priors, language || ' ' || plan_id)
),

strata as materialized (from plan_strata('sizes', 'given')),

draws as materialized (
    select
        *,
        (row_number() over (partition by language, cohort, band order by drawn_at, turn) - 0.5)
            / in_stratum as given_lot
    from weighted_draws('strata')
)

select language, content, band / 10 as least_score, coalesce(chance, 0) as chance, positions, lots
from strata
left join (select language, cohort, band, least(max(1 / weight), 1) as chance from draws group by all)
    using (language, cohort, band)
left join (
    select language, content, band, list(position) as positions, list(given_lot) as lots
    from draws
    group by all
) using (language, content, band)
order by band;
