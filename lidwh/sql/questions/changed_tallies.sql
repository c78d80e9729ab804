-- What a paired test swaps: the counts of each of $runs_b less those of $run_a, in each group and
-- language. For one dataset.
-- Rows with only a language are A's totals. Those with only a run_b count the scored rows that only
-- B, or only A, gets right. Those with a run_id give each run's macro F1.
-- uses: tallies(), macro_mean(), changed_rows(), internal.sample_groups, group_number(), sides()
with tallied as materialized (
    from tallies($only_runs, $selection)
),

scores as (from tallied where is_gold and run_id = $run_a),

changed as materialized (
    select
        * exclude (dataset_id, sample_id, chooses, lot),
        gold in (select unnest(gold_sets) from scores) as is_scored
    from changed_rows($run_a, $runs_b, $selection)
    join internal.sample_groups using (dataset_id, sample_id)
    where $other_rows or is_scored
),

cells as (
    select *, unnest([predicted_a, predicted_b]) as predicted, unnest([-1, 1]) as sign
    from (
        select
            run_b,
            group_number(group_id, groups) as number,
            gold,
            predicted_a,
            predicted_b,
            count(*) as samples
        from changed
        join (select run_b, count(distinct group_id) as groups from changed group by run_b)
            using (run_b)
        group by all
    )
),

moved as (
    select
        run_b,
        number,
        language,
        sum(sign * samples * support)::bigint as support,
        sum(sign * samples * predictions)::bigint as predictions,
        sum(sign * samples * correct)::bigint as correct
    from sides('cells', $sets)
    semi join scores using (language)
    group by run_b, number, language
)

from moved where [support, predictions, correct] <> [0, 0, 0]
union all by name
select language, support, predictions, correct from scores
union all by name
select run_id, macro_mean(f1, is_gold) as macro_f1 from tallied group by run_id
union all by name
select
    run_b,
    count(*) filter (is_scored and correct_b and not correct_a) as fixed,
    count(*) filter (is_scored and correct_a and not correct_b) as broken
from changed
group by run_b;
