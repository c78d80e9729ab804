-- What a paired test swaps: B's counts less A's, in each group and language. For one dataset.
-- The rows with no language count the scored rows that only B, or only A, gets right.
-- uses: changed_rows(), sample_groups, group_number(), sides()
with changed as materialized (
    select * exclude (dataset_id, sample_id)
    from changed_rows(
        $runs_a, $runs_b,
        $matching, $max_length, $scenario, $only_languages, $min_support, $other_rows, $classes, $sets
    )
    join sample_groups using (dataset_id, sample_id)
),

cells as (
    select *, unnest([predicted_a, predicted_b]) as predicted, unnest([-1, 1]) as sign
    from (
        select
            run_a,
            run_b,
            group_number(group_id, groups) as number,
            gold,
            predicted_a,
            predicted_b,
            count(*) as samples
        from changed
        join (
            select run_a, run_b, count(distinct group_id) as groups from changed group by run_a, run_b
        ) using (run_a, run_b)
        group by all
    )
)

select
    run_a,
    run_b,
    number,
    language,
    sum(sign * samples * support)::integer as support,
    sum(sign * samples * predictions)::integer as predictions,
    sum(sign * samples * correct)::integer as correct
from sides('cells', $sets)
group by run_a, run_b, number, language
union all by name
select
    run_a,
    run_b,
    count(*) filter (is_scored and correct_b and not correct_a) as fixed,
    count(*) filter (is_scored and correct_a and not correct_b) as broken
from changed
group by run_a, run_b;
