-- When a language was first sampled from a shard. One row per (run_id, language, content).
-- Shards that came later have had fewer chances to be drawn from, so they are strata of their own.
-- uses: internal.sampled_languages
create or replace view internal.shard_cohorts as
select run_id, language, content, min(drawn_at) as cohort
from internal.sampled_languages, unnest(contents) as shards (content)
group by all;
