-- How many documents each shard adds to each stratum.
-- One row per (run_id, language, content, band).
-- cohort is null for a shard that the language has not been sampled from.
-- uses: corpus_predictions, score_band(), internal.shard_cohorts
create or replace view internal.corpus_strata as
select *
from (
    select run_id, predicted as language, content, score_band(score) as band, count(*) as documents
    from corpus_predictions
    where predicted is not null
    group by all
)
left join internal.shard_cohorts using (run_id, language, content);
