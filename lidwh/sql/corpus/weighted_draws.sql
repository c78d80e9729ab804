-- The judged draws, each with the number of documents that it stands for. A stratum with none has
-- one row, whose is_right is null.
-- A draw that was judged before is likelier to be right, since another model chose it too. So it
-- counts only as far as the rest of its sheet has been judged.
-- uses: internal.corpus_draws, internal.corpus_strata
create or replace view internal.weighted_draws as
with shards as materialized (from internal.corpus_strata),

strata as (
    select run_id, language, cohort, band, sum(documents) as documents from shards group by all
),

counted as (
    select
        *,
        case
            when not was_judged then 1
            else coalesce(
                avg((is_right is not null)::integer) filter (not was_judged)
                    over (partition by run_id, language, drawn_at),
                1
            )
        end as counts
    from internal.corpus_draws
    semi join shards using (run_id, language, content, band)
)

select
    run_id,
    language,
    band,
    score,
    is_right,
    documents * coalesce(counts / sum(counts) over stratum, 1) as weight
from strata
left join (from counted where is_right is not null and counts > 0)
    using (run_id, language, cohort, band)
window stratum as (partition by run_id, language, cohort, band);
