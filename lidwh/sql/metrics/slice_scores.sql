-- Scores within each value of a column of `samples`. One row per (run_id, slice).
-- A slice may also be the gold language's family or region, or a range of words.
-- Each is scored as if it were the whole dataset, unless the column follows_gold: each gold label
-- has one value of it. Then a language's false positives lie in other slices, and they all count.
-- uses: scorings(), internal.every_sample, internal.sample_facts, with_facts(), language_info
-- uses: classified(), language_tallies(), selection(), averaged()
create or replace macro slice_scores(
    slice_by, matching := 'aligned', only_runs := null, max_length := null,
    scenario := 'all', only_languages := null, min_support := 0, other_rows := true,
    classes := 'auto', sets := 'loose'
) as table
with scored as materialized (from scorings(only_runs, matching, classes)),

-- Of two columns with one name, the dataset's own comes first and keeps it.
described as not materialized (
    select
        stored.*,
        info.family,
        info.region,
        case
            when n_words <= 2 then n_words::varchar
            when n_words <= 5 then '3-5'
            when n_words <= 10 then '6-10'
            when n_words <= 20 then '11-20'
            when n_words <= 50 then '21-50'
            when n_words > 50 then '51+'
        end as words
    from internal.every_sample as stored
    left join language_info as info on info.language = stored.gold
),

slices as not materialized (
    from internal.sample_facts
    join (
        select dataset_id, sample_id, columns([coalesce(slice_by, 'sample_id')])::varchar as value
        from described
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

in_slices as materialized (from classified('keyed') where gold is not null),

kinds as materialized (
    select run_id, count(distinct (gold_label, slice)) = count(distinct gold_label) as follows_gold
    from in_slices
    group by run_id
),

-- The whole dataset is tallied in a pass of its own.
passes as materialized (select * replace (unnest([pass, 'whole']) as pass) from scored),

counted as not materialized (
    select run_id, pass, slice, gold, predicted, samples from in_slices
    union all
    select run_id, 'whole', '', gold, predicted, samples
    from in_slices
    semi join (from kinds where follows_gold) using (run_id)
),

every_tally as materialized (
    from language_tallies('passes', 'counted', selection(
        matching, max_length, scenario, only_languages, min_support, other_rows, classes, sets
    ))
),

tallied as not materialized (
    select own.* replace (
        2 * correct
        / nullif(support + correct + coalesce(false_positives, predictions - correct), 0) as f1
    )
    from (from every_tally where pass <> 'whole') as own
    left join (
        select run_id, language, predictions - correct as false_positives
        from every_tally
        where pass = 'whole'
    ) using (run_id, language)
)

select
    model, dataset, slice, samples, languages, accuracy, macro_f1, abstention_rate, run_id,
    follows_gold
from averaged('tallied')
join scored using (run_id)
join kinds using (run_id)
order by dataset, try_cast(regexp_extract(slice, '^\d+') as bigint), slice, macro_f1 desc, model;
