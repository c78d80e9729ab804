-- Macro F1 over script or variety classes. One row per run whose gold tells them apart.
-- A model that names no variety of those languages has no variety score.
-- uses: averages(), selected_runs(), dataset_classes, run_labels()
create or replace macro finer_scores(
    matching := 'aligned', only_runs := null, max_length := null,
    scenario := 'all', only_languages := null, min_support := 0, other_rows := true,
    classes := 'auto', sets := 'loose'
) as table
with finer_runs as materialized (
    select run_id
    from selected_runs(only_runs)
    join dataset_classes using (dataset_id)
    where case classes when 'script' then has_scripts else with_varieties is not null end
),

naming_varieties as (
    select run_id
    from run_labels(only_runs)
    join dataset_classes using (dataset_id)
    where variety is not null and list_has_any(with_varieties, [language] || stands_for)
)

select run_id, macro_f1
from averages(
    matching, (select coalesce(list(run_id), []) from finer_runs), max_length,
    scenario, only_languages, min_support, other_rows, classes, sets
)
where classes = 'script' or run_id in (from naming_varieties);
