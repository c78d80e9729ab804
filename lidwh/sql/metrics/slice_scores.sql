-- Scores within each value of a column of `samples`. One row per (run_id, slice).
-- Each slice is scored as if it were the whole dataset.
-- uses: scorings(), internal.every_sample, internal.sample_facts, with_facts()
-- uses: classified(), language_tallies(), selection(), averaged()
create or replace macro slice_scores(
    slice_by, matching := 'aligned', only_runs := null, max_length := null,
    scenario := 'all', only_languages := null, min_support := 0, other_rows := true,
    classes := 'auto', sets := 'loose'
) as table
with scored as materialized (from scorings(only_runs, matching, classes)),

slices as not materialized (
    from internal.sample_facts
    join (
        select dataset_id, sample_id, columns([coalesce(slice_by, 'sample_id')])::varchar as value
        from internal.every_sample
    ) using (dataset_id, sample_id)
    where max_length is null or n_chars <= max_length
),

raw_counts as (
    select
        run_id, coalesce(value, '') as slice, cell, written_script, raw_label, count(*) as samples
    from with_facts('scored', 'slices')
    group by all
),

keyed as not materialized (from raw_counts join scored using (run_id)),

counted as not materialized (from classified('keyed')),

tallied as not materialized (
    from language_tallies('scored', 'counted', selection(
        matching, max_length, scenario, only_languages, min_support, other_rows, classes, sets
    ))
)

select model, dataset, slice, samples, languages, accuracy, macro_f1, abstention_rate, run_id
from averaged('tallied')
join scored using (run_id)
order by dataset, slice, macro_f1 desc, model;
