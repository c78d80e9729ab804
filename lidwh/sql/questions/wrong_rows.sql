-- The rows that one run got wrong, most confident first. $cell keeps one [gold, predicted].
-- uses: mistakes(), class_name()
with wrong as (
    from mistakes($only_gold, $only_predicted, $only_runs, $selection)
    where $cell is null or [gold, coalesce(predicted, 'und')] = $cell
    order by score desc nulls last, sample_id
    limit $limit
)

select
    sample_id,
    gold,
    class_name(wrong.gold) as gold_name,
    predicted,
    class_name(wrong.predicted) as predicted_name,
    raw_label,
    score
from wrong
order by score desc nulls last, sample_id;
