-- One row per (run_id, gold, predicted) that bears on a selected language, right answers included.
-- Unlabelled rows are left out. predicted is null for abstentions.
-- uses: selected_counts(), is_correct(), selection()
create or replace macro confusions(
    matching := 'aligned', only_runs := null, max_length := null,
    scenario := 'all', only_languages := null, min_support := 0, other_rows := true,
    classes := 'auto', sets := 'loose'
) as table
select
    run_id,
    model,
    dataset,
    gold,
    predicted,
    is_correct(gold, predicted, sets) as correct,
    sum(samples)::bigint as samples
from selected_counts(only_runs, selection(
    matching, max_length, scenario, only_languages, min_support, other_rows, classes, sets
))
where gold is not null and (gold_selected or predicted_selected)
group by run_id, model, dataset, gold, predicted;

create or replace view confusions as
select * from confusions();
