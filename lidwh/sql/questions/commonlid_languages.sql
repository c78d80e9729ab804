-- The per_language part of a run's summary.json.
-- uses: language_scores()
select
    language,
    support as gt_count,
    predictions,
    correct,
    coalesce(precision, 0) as precision,
    coalesce(recall, 0) as recall,
    coalesce(f1, 0) as f1,
    fpr_commonlid as fpr
from language_scores('exact', $only_runs, other_rows := false, classes := $classes, sets := $sets)
where support + predictions > 0
order by language;
