-- What leaderboard() gave when the warehouse last changed, with each run's interval and tie.
-- uses: derived_files(), stored_leaderboard_schema(), is_whole(), is_published(), stored_listing()
create or replace view internal.stored_leaderboard as
from read_parquet(
    derived_files('stored_leaderboard'),
    schema = stored_leaderboard_schema(), hive_partitioning = false
)
where is_whole('stored_leaderboard') and is_published(stored_listing());
