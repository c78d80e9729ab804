-- The runs that have a score by script, or by variety: those whose gold tells such classes apart.
-- A model that names no variety of those languages has no variety score.
-- uses: selected_runs(), dataset_classes, run_labels()
create or replace macro finer_runs(only_runs, classes) as table
select distinct run_id
from selected_runs(only_runs)
join dataset_classes using (dataset_id)
left join (from run_labels(only_runs) where classes = 'variety' and variety is not null)
    using (run_id, dataset_id)
where case classes
    when 'script' then has_scripts
    else list_has_any(with_varieties, [language] || stands_for) and variety is not null
end;
