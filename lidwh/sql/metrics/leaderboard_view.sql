-- leaderboard() with no arguments, as lidwh stored it, with the intervals and ties that it prints.
-- uses: internal.stored_leaderboard
create or replace view leaderboard as
from internal.stored_leaderboard
order by dataset, rank, model;
