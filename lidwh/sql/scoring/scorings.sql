-- Step 1: the runs, and how each is scored. One row per (run_id, pass).
-- There is one pass here. The leaderboard adds others, to score a run in several ways at once.
-- uses: selected_runs(), internal.finer_classes, scoring_of()
create or replace macro scorings(only_runs, matching, classes) as table
select
    run_id,
    model,
    dataset,
    dataset_id,
    gold_key,
    label_key,
    has_scripts,
    has_varieties,
    scoring_of(matching, classes, default_classes) as scoring,
    scoring_of(matching, classes, default_classes) as pass,
    false as with_members
from selected_runs(only_runs)
join internal.finer_classes on source = label_key;
