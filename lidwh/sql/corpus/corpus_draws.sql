-- The documents that were drawn for each run, and what their readers said. One row per draw.
-- A verdict on a copy counts only if it was there at the draw. Otherwise a sheet that is partly
-- read would favour the texts that have many copies.
-- uses: internal.stored_draws, internal.sampled_languages, score_band(), internal.shard_cohorts
-- uses: label_verdicts()
create or replace view internal.corpus_draws as
with draws as materialized (
    from internal.stored_draws
    semi join internal.sampled_languages using (run_id, drawn_at, language)
)

select
    draws.*,
    score_band(score) as band,
    cohort,
    case when is_own or was_judged then is_right end as is_right
from draws
join internal.shard_cohorts using (run_id, language, content)
left join label_verdicts('draws') using (run_id, language, id, checksum);
