-- Accuracy in ranges of length, and from which range on a run reaches $accuracy.
-- One row per (run_id, min_chars). Lengths are taken in steps that each grow by a quarter, and a
-- range takes steps until it has $fewest texts. Any that are left over join the last range.
-- A run reaches the accuracy from a range on if it does there, if it does over that range together
-- with any number of the next ones, and if no later range falls short beyond chance.
-- uses: length_curve(), wilson_bound()
with recursive steps as materialized (
    select
        run_id,
        model,
        row_number() over (partition by run_id order by min(n_chars)) as step,
        min(n_chars) as min_chars,
        max(n_chars) as max_chars,
        sum(samples)::bigint as texts,
        round(sum(samples * accuracy)) as correct,
        sum(texts) over (partition by run_id order by min(n_chars) desc) as texts_from_here
    from length_curve(
        $matching, $only_runs, $max_length, $scenario, $only_languages, $min_support, $other_rows,
        $classes, $sets
    )
    group by run_id, model, floor(log(1.25, greatest(n_chars, 1)))
),

merged (run_id, step, first_step, texts_so_far) as (
    select run_id, step, step, texts from steps where step = 1
    union all
    select
        run_id,
        next_step,
        case when begins_range then next_step else first_step end,
        case when begins_range then texts else texts_so_far + texts end
    from (
        select
            merged.*,
            steps.step as next_step,
            texts,
            texts_so_far >= $fewest and texts_from_here >= $fewest as begins_range
        from merged
        join steps on steps.run_id = merged.run_id and steps.step = merged.step + 1
    )
),

ranges as (
    select
        run_id,
        model,
        min(min_chars) as min_chars,
        max(max_chars) as max_chars,
        sum(texts)::bigint as samples,
        sum(correct) / samples as accuracy,
        round(sum(correct) - $accuracy * samples, 6) as surplus,
        surplus < 0 as is_short,
        wilson_bound(accuracy, samples, 1.96) < $accuracy as is_clearly_short
    from steps
    join merged using (run_id, step)
    group by run_id, model, first_step
),

starts as (
    select
        *,
        round(min(total) over onwards - (total - surplus), 6) >= 0
        and not bool_or(is_clearly_short) over onwards as holds_on
    from (select *, sum(surplus) over (partition by run_id order by min_chars) as total from ranges)
    window onwards as (partition by run_id order by min_chars desc)
)

select
    run_id,
    model,
    min_chars,
    max_chars,
    samples,
    accuracy,
    is_short,
    is_clearly_short,
    bool_or(holds_on) over (partition by run_id order by min_chars) as is_reached
from starts
order by model, min_chars;
