-- One run's confusions, largest first, each with its first sample.
-- uses: mistakes()
select gold, gold_name, predicted, predicted_name, count(*) as samples, min(sample_id) as sample_id
from mistakes(
    $only_gold, $only_predicted,
    $matching, $only_runs, $max_length, $scenario, $only_languages, $min_support, $other_rows
)
group by gold, gold_name, predicted, predicted_name
order by samples desc, gold, predicted
limit $limit;
