-- The wrong cells, largest first, with the names of their languages.
-- uses: confusions(), language_names
select
    model,
    gold,
    gold_names.name as gold_name,
    predicted,
    coalesce(predicted_names.name, 'no answer') as predicted_name,
    samples
from confusions(
    $matching, $only_runs, $max_length, $scenario, $only_languages, $min_support, $other_rows
)
left join language_names as gold_names on gold_names.language = gold
left join language_names as predicted_names on predicted_names.language = predicted
where not correct
order by samples desc, gold, predicted;
