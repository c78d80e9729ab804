-- The rows that count as one class's misses, or else as its false positives, most confident first.
-- A row that is wrong need not be either: of a set of gold labels, the answer may have this one.
-- uses: selected_predictions(), sides(), has_class(), class_name()
with wrong as materialized (
    select sample_id, gold, predicted, raw_label, score
    from selected_predictions($only_runs, $selection)
    where not correct and (has_class(gold, $language) or has_class(predicted, $language))
)

select
    sample_id,
    gold,
    class_name(sided.gold) as gold_name,
    predicted,
    class_name(sided.predicted) as predicted_name,
    raw_label,
    score
from sides('wrong', $sets) as sided
where language = $language and (case when $misses then support else predictions end) > correct
order by score desc nulls last, sample_id;
