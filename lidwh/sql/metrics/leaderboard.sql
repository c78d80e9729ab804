-- The ranking. One row per model and dataset, best macro F1 first.
-- uses: run_scores(), finer_scores(), ranking()
create or replace macro leaderboard(
    matching := 'aligned', only_runs := null, max_length := null,
    scenario := 'all', only_languages := null, min_support := 0, other_rows := true,
    classes := 'auto', sets := 'loose'
) as table
-- The macros below name these views dozens of times. Under their own names here, each is planned
-- and read once.
with stored_runs as materialized (from stored_runs),
stored_datasets as materialized (from stored_datasets),
dataset_runs as materialized (from dataset_runs),
label_map as materialized (from label_map),
gold_parts as materialized (from gold_parts),
dataset_classes as materialized (from dataset_classes),

scored_runs as (
    select scores.*, scripts.macro_f1 as macro_f1_script, varieties.macro_f1 as macro_f1_variety
    from run_scores(
        matching, only_runs, max_length, scenario, only_languages, min_support, other_rows,
        classes, sets
    ) as scores
    left join finer_scores(
        matching, only_runs, max_length, scenario, only_languages, min_support, other_rows,
        'script', sets
    ) as scripts using (run_id)
    left join finer_scores(
        matching, only_runs, max_length, scenario, only_languages, min_support, other_rows,
        'variety', sets
    ) as varieties using (run_id)
)

from ranking('scored_runs', only_runs);

create or replace view leaderboard as
select * from leaderboard();
