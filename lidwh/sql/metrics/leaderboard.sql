-- The ranking. One row per model and dataset, best macro F1 first.
-- uses: run_scores(), ranking()
create or replace macro leaderboard(
    matching := 'aligned', only_runs := null, max_length := null,
    scenario := 'all', only_languages := null, min_support := 0, other_rows := true
) as table
with scored_runs as (
    from run_scores(
        matching, only_runs, max_length, scenario, only_languages, min_support, other_rows
    )
)

from ranking('scored_runs', only_runs);

create or replace view leaderboard as
select * from leaderboard();
