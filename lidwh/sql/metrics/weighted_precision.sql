-- Precision if the languages occurred in the given shares. One row per (run_id, language).
-- A small false positive rate on a common language ruins a rare one.
-- As in a crawl, non-language rows that are taken for the language count against it.
-- uses: scorings(), counts(), language_weights(), sides()
create or replace macro weighted_precision(
    shares, matching := 'aligned', only_runs := null, classes := 'auto', sets := 'loose'
) as table
with scored as materialized (from scorings(only_runs, matching, classes)),

counted as materialized (from counts('scored', null)),

cells as (
    from counted join language_weights('scored', 'counted', shares, classes) using (run_id, gold)
)

select
    run_id,
    model,
    dataset,
    language,
    sum(samples * correct) / sum(samples) as precision,
    sum(samples * weight * correct) / nullif(sum(samples * weight), 0) as weighted_precision
from sides('cells', sets)
join scored using (run_id)
where predictions = 1
group by run_id, model, dataset, language;
