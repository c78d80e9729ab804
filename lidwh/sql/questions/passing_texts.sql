-- The rows that one run gives $label with a score of at least $threshold, in the half that judges.
-- uses: selected_predictions(), sample_halves, class_name()
select sample_id, gold, class_name(kept.gold) as gold_name, raw_label, score, correct
from (
    select sample_id, gold, raw_label, score, correct
    from selected_predictions(
        $matching, $only_runs, $max_length, $scenario, $only_languages, $min_support, $other_rows,
        $classes, $sets
    )
    join sample_halves using (dataset_id, sample_id)
    where raw_label = $label and gold is not null and not chooses
        and ($threshold is null or score >= $threshold)
) as kept
order by correct, score desc, sample_id;
