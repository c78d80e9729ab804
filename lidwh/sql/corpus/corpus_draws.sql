-- The documents that were drawn for each run, and what their readers said. One row per draw.
-- uses: stored_sheets, score_band(), shard_cohorts, label_verdicts()
create or replace view corpus_draws as
with draws as materialized (
    select corpus, run_id, drawn_at, unnest(draws, max_depth := 2) from stored_sheets
)

select draws.*, score_band(score) as band, cohort, is_right
from draws
join shard_cohorts using (run_id, language, content)
left join label_verdicts('draws') using (run_id, language, id, checksum);
