-- The draws that have been reached, each with the number of documents that it stands for: one
-- over its chance. `strata` are from plan_strata. One row per draw.
-- uses: internal.corpus_draws
create or replace macro weighted_draws(strata) as table
with sized as (
    select
        run_id, language, plan_id, cohort, content, band,
        sum(documents) over (partition by run_id, language, plan_id, cohort, band) as in_stratum
    from query_table(strata)
)

select *, in_stratum / count(*) over (partition by run_id, language, plan_id, cohort, band) as weight
from internal.corpus_draws
join sized using (run_id, language, plan_id, content, band)
where is_reached;
