-- What the bootstrap resamples: each run's counts in each group, and each language that its average
-- is over. For one dataset.
-- uses: language_tallies(), predictions(), sample_groups, group_number(), sides()
with scores as materialized (
    from language_tallies(
        $matching, $only_runs, $max_length, $scenario, $only_languages, $min_support, $other_rows,
        $classes, $sets, null
    )
    where is_gold
),

groups as materialized (select sample_id, group_id from sample_groups),

cells as (
    select
        run_id,
        group_number(group_id, (select count(distinct group_id) from groups)) as number,
        gold,
        predicted,
        count(*) as samples
    from predictions($matching, $only_runs, $max_length, $classes, $sets)
    join groups using (sample_id)
    where gold is not null
        and ($other_rows or (run_id, gold) in (select (run_id, unnest(gold_sets)) from scores))
    group by all
)

select
    run_id,
    number,
    language,
    sum(samples * support)::integer as support,
    sum(samples * predictions)::integer as predictions,
    sum(samples * correct)::integer as correct
from sides('cells', $sets)
semi join scores using (run_id, language)
group by run_id, number, language;
