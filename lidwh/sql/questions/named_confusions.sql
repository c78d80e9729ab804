-- The wrong cells, largest first, with the names of their languages.
-- uses: confusions(), class_name()
select
    model,
    gold,
    class_name(cells.gold) as gold_name,
    predicted,
    coalesce(class_name(cells.predicted), 'no answer') as predicted_name,
    samples
from confusions(
    $matching, $only_runs, $max_length, $scenario, $only_languages, $min_support, $other_rows,
    $classes, $sets
) as cells
where not correct
order by samples desc, gold, predicted;
