-- The ranking. One row per model and dataset, best macro F1 first.
-- samples counts the scored rows. Ranks compare only runs on the same content.
-- Speed and memory are null until `lidwh profile` has measured the model.
create or replace macro leaderboard(
    matching := 'aligned', only_runs := null, max_length := null,
    scenario := 'all', only_languages := null, min_support := 0, other_rows := true
) as table
select
    runs.dataset,
    rank() over (
        partition by runs.dataset_id order by round(scores.macro_f1, 12) desc nulls last
    ) as rank,
    runs.model,
    coalesce(scores.samples, 0) as samples,
    coalesce(scores.languages, 0) as languages,
    scores.accuracy,
    scores.macro_f1,
    exact.macro_f1 as macro_f1_exact,
    scores.macro_f1_observed,
    scores.macro_f1_supported,
    scores.languages_supported,
    scores.macro_precision,
    scores.macro_recall,
    scores.micro_precision,
    scores.micro_recall,
    scores.micro_f1,
    scores.micro_f1_gold_only,
    scores.mean_fpr,
    scores.abstention_rate,
    unscored.unlabelled,
    unscored.non_language,
    unscored.false_alarm_rate,
    -- By name, so that udhr also covers udhr_nano and udhr+limit=100.
    coalesce(
        regexp_matches(
            lower(runs.dataset),
            '\b(' || nullif(array_to_string(runs.trained_on, '|'), '') || ')([^a-z]|$)'
        ),
        false
    ) as trained_on_dataset,
    costs.samples_per_second,
    costs.peak_memory_mb,
    run_id,
    runs.dataset_id
from selected_runs(only_runs) as runs
join unscored_rows(only_runs, max_length) as unscored using (run_id)
left join averages(
    matching, only_runs, max_length, null, scenario, only_languages, min_support, other_rows
) as scores using (run_id)
left join averages(
    'exact', only_runs, max_length, null, scenario, only_languages, min_support, other_rows
) as exact using (run_id)
left join costs(only_runs) as costs using (run_id)
order by runs.dataset, rank, runs.model;

create or replace view leaderboard as
select * from leaderboard();
