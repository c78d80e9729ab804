-- What the leaderboard shows of a run beside its scores. derived/run_facts.sql defines it.
-- uses: derived_files(), run_facts_schema(), is_whole()
create or replace view internal.run_facts as
from read_parquet(
    derived_files('run_facts'),
    schema = run_facts_schema(), hive_partitioning = false,
    explicit_cardinality = 100
)
where is_whole('run_facts');
