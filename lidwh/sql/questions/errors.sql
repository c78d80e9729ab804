-- One run's confusions, largest first, each with its first sample.
-- uses: mistakes(), class_name()
with largest as (
    select gold, predicted, count(*) as samples, min(sample_id) as sample_id
    from mistakes($only_gold, $only_predicted, $only_runs, $selection)
    group by gold, predicted
    order by samples desc, gold, predicted
    limit $limit
)

select
    gold,
    class_name(largest.gold) as gold_name,
    predicted,
    class_name(largest.predicted) as predicted_name,
    samples,
    sample_id
from largest
order by samples desc, gold, predicted;
