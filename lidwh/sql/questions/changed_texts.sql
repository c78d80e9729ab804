-- The scored rows that only $run_b gets right if $fixed, and else those that only $run_a does.
-- uses: tallies(), changed_rows(), class_name()
select sample_id, gold, class_name(changed.gold) as gold_name, predicted_a, predicted_b
from changed_rows($run_a, [$run_b], $selection) as changed
where correct_b = $fixed and correct_a <> $fixed
    and ($language is null or list_contains(string_split(gold, ','), $language))
    and gold in (
        select unnest(gold_sets)
        from tallies($only_runs, $selection)
        where is_gold and run_id = $run_a
    )
order by sample_id;
