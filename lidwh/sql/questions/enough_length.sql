-- The length from which each run is right at least $accuracy of the time. One row per run.
-- Single lengths are noisy, so they are taken in ranges that each grow by a quarter. A range of
-- under 30 texts is passed over. n_chars is null for a run that falls short in the last range.
-- uses: length_curve()
with ranges as (
    select
        run_id,
        model,
        min(n_chars) as n_chars,
        round(sum(samples * accuracy) / sum(samples), 9) >= $accuracy as is_enough
    from length_curve(
        $matching, $only_runs, $max_length, $scenario, $only_languages, $min_support, $other_rows,
        $classes, $sets
    )
    where n_chars > 0
    group by run_id, model, floor(log(1.25, n_chars))
    having sum(samples) >= 30
)

select model, min(n_chars) filter (holds_on) as n_chars
from (
    select *, bool_and(is_enough) over (partition by run_id order by n_chars desc) as holds_on
    from ranges
)
group by run_id, model
order by n_chars, model;
