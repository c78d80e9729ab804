-- Precision if the languages occurred in the given shares. One row per (run_id, language).
-- A small false positive rate on a common language ruins a rare one.
-- As in a crawl, non-language rows that are taken for the language count against it.
-- uses: all_cells(), language_weights(), sides(), dataset_runs
create or replace macro weighted_precision(
    shares, matching := 'aligned', only_runs := null, classes := 'auto', sets := 'loose'
) as table
with cells as (
    from all_cells(matching, only_runs, null, classes, null)
    join language_weights(shares, matching, only_runs, null, 'all', null, 0, true, classes, sets)
        using (run_id, gold)
)

select
    run_id,
    model,
    dataset,
    language,
    sum(each.samples * correct) / sum(each.samples) as precision,
    sum(each.samples * weight * correct) / nullif(sum(each.samples * weight), 0)
        as weighted_precision
from sides('cells', sets) as each
join dataset_runs using (run_id)
where predictions = 1
group by run_id, model, dataset, language;
