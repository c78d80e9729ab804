-- The rows that one run gives $label with a score of at least $threshold, in the half that judges.
-- uses: selected_predictions(), internal.sample_groups, class_name()
select sample_id, gold, class_name(kept.gold) as gold_name, raw_label, score, correct
from (
    select sample_id, gold, raw_label, score, correct
    from selected_predictions($only_runs, $selection)
    join internal.sample_groups using (dataset_id, sample_id)
    where raw_label = $label and gold is not null and not chooses
        and ($threshold is null or score >= $threshold)
) as kept
order by correct, score desc, sample_id;
