-- group_tallies for runs on the dataset $original and on its editions, all in the original's lots.
-- uses: scorings(), paired_answers(), language_tallies(), sides()
with scored as materialized (from scorings($only_runs, $matching, $classes)),

counted as materialized (
    select run_id, pass, '' as slice, gold, predicted, lot, count(*) as samples
    from paired_answers($original, $only_runs, $selection)
    group by all
),

scores as materialized (from language_tallies('scored', 'counted', $selection) where is_gold),

cells as (
    select run_id, gold, predicted, list(lot) as lots, list(samples) as samples
    from counted
    where $other_rows or (run_id, gold) in (select (run_id, unnest(gold_sets)) from scores)
    group by all
)

select run_id, language, support, predictions, correct, lots, samples
from sides('cells', $sets)
semi join scores using (run_id, language);
