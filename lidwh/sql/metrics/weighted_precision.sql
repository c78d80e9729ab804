-- Precision if the languages occurred in the given shares. One row per (run_id, language).
-- A small false positive rate on a common language ruins a rare one.
-- As in a crawl, non-language rows that are taken for the language count against it.
-- uses: confusions(), language_weights()
create or replace macro weighted_precision(shares, matching := 'aligned', only_runs := null) as table
select
    run_id,
    model,
    dataset,
    predicted as language,
    sum(samples * correct::integer) / sum(samples) as precision,
    sum(samples * weight * correct::integer) / nullif(sum(samples * weight), 0) as weighted_precision
from confusions(matching, only_runs)
join language_weights(shares, matching, only_runs, null, 'all', null, 0, true) using (run_id, gold)
where predicted is not null
group by run_id, model, dataset, predicted;
