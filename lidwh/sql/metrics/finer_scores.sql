-- Macro F1 over script or variety classes. One row per run whose gold tells them apart.
-- A model that names no variety of those languages has no variety score.
-- uses: averages(), selected_runs(), dataset_classes, run_labels()
create or replace macro finer_scores(
    matching := 'aligned', only_runs := null, max_length := null,
    scenario := 'all', only_languages := null, min_support := 0, other_rows := true,
    classes := 'auto', sets := 'loose'
) as table
with finer_runs as materialized (
    select coalesce(list(distinct run_id), []) as ids
    from selected_runs(only_runs)
    join dataset_classes using (dataset_id)
    left join (from run_labels(only_runs) where classes = 'variety' and variety is not null)
        using (run_id, dataset_id)
    where case classes
        when 'script' then has_scripts
        else list_has_any(with_varieties, [language] || stands_for) and variety is not null
    end
)

select run_id, macro_f1
from averages(
    matching, (select ids from finer_runs), max_length,
    scenario, only_languages, min_support, other_rows, classes, sets
);
