-- Precision, recall, F1 and false positive rate. One row per (run_id, language).
-- An abstention is a miss, never a false positive. Non-language rows (zxx) play no part.
-- A language that was only predicted has support 0 and null recall; one that was never
-- predicted has null precision.
-- fpr divides by all rows of other languages. fpr_commonlid is the figure in CommonLID's
-- summaries, which divides by the false positives plus the right rows of other languages.
create or replace macro language_scores(matching := 'aligned', only_runs := null) as table
with cells as materialized (
    select * from confusions(matching, only_runs) where gold <> 'zxx'
),

actual as (
    select
        run_id,
        model,
        dataset,
        gold as language,
        sum(samples) as support,
        sum(samples) filter (correct) as correct,
        sum(samples) filter (predicted is null) as abstentions
    from cells
    group by run_id, model, dataset, gold
),

claimed as (
    select run_id, model, dataset, predicted as language, sum(samples) as predictions
    from cells
    where predicted is not null
    group by run_id, model, dataset, predicted
),

tallies as (
    select
        run_id,
        model,
        dataset,
        language,
        coalesce(actual.support, 0)::bigint as support,
        coalesce(claimed.predictions, 0)::bigint as predictions,
        coalesce(actual.correct, 0)::bigint as correct,
        coalesce(actual.abstentions, 0)::bigint as abstentions
    from actual
    full join claimed using (run_id, model, dataset, language)
)

select
    run_id,
    model,
    dataset,
    language,
    name,
    support,
    predictions,
    correct,
    abstentions,
    correct / nullif(predictions, 0) as precision,
    correct / nullif(support, 0) as recall,
    2 * correct / (support + predictions) as f1,
    (predictions - correct) / nullif(sum(support) over run - support, 0) as fpr,
    coalesce(
        (predictions - correct) / nullif(predictions - correct + sum(correct) over run - correct, 0),
        case when predictions > 0 then 0 end
    ) as fpr_commonlid
from tallies
left join language_names using (language)
window run as (partition by run_id);

create or replace view language_scores as
select * from language_scores();
