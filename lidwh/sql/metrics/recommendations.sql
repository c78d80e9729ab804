-- Which runs fit a budget, and why each other one is out. One row per run, the best first.
-- The latency limit is on p99. Licences are matched by any part of their name.
-- A limit that cannot be checked, for want of a profile or a known licence, is not met.
-- A score on what a model was trained on says nothing about new text, so such a run is out too.
-- needs_profile marks a run that is out only because it is not measured.
-- uses: tallies(), selection(), averages(), costs(), latencies(), selected_runs()
-- uses: internal.run_facts
create or replace macro recommendations(
    only_runs, matching := 'aligned', max_length := null,
    scenario := 'all', only_languages := null, min_support := 0, other_rows := true,
    max_latency_ms := null, max_memory_mb := null, barred_licences := [],
    classes := 'auto', sets := 'loose'
) as table
with missing as (
    select run_id, string_agg(language, ', ' order by language) as missing
    from tallies(
        only_runs, selection(matching, null, 'all', only_languages, 0, true, classes, 'loose')
    )
    where only_languages is not null and is_gold and not is_supported
    group by run_id
),

judged as (
    select
        runs.model,
        scores.macro_f1,
        scores.accuracy,
        scores.samples,
        costs.samples_per_second,
        p50_ms,
        p99_ms,
        costs.* exclude (run_id, samples_per_second),
        runs.licence,
        run_id,
        trained_on_dataset,
        concat_ws(
            '; ',
            case when trained_on_dataset then 'trained on this dataset or its source' end,
            'cannot emit ' || missing,
            case when scores.macro_f1 is null then 'no rows to score' end,
            case when p99_ms > max_latency_ms then printf('p99 is %.3g ms', p99_ms) end,
            case
                when costs.peak_memory_mb > max_memory_mb
                    then printf('needs %.0f MB', costs.peak_memory_mb)
            end,
            case
                when len(barred_licences) > 0 and list_bool_or(list_transform(
                    barred_licences::varchar[] || ['unknown'],
                    lambda part: contains(lower(coalesce(runs.licence, 'unknown')), lower(part))
                )) then 'its licence is ' || coalesce(runs.licence, 'unknown')
            end
        ) as faults,
        case
            when coalesce(max_latency_ms, max_memory_mb) is not null and costs.run_id is null
                then 'not measured: run lidwh profile'
            when max_latency_ms is not null and latencies.run_id is null
                then 'not timed on texts of this length: run lidwh profile'
            when max_latency_ms is not null and p99_ms is null
                then 'under 100 texts were timed: run lidwh profile with more'
        end as unknown,
        concat_ws('; ', nullif(faults, ''), unknown) as reasons
    from selected_runs(only_runs) as runs
    left join averages(
        matching, only_runs, max_length, scenario, only_languages, min_support, other_rows,
        classes, sets
    ) as scores using (run_id)
    left join costs() as costs using (run_id)
    left join latencies(max_length) as latencies using (run_id)
    left join (select run_id, trained_on_dataset from internal.run_facts) using (run_id)
    left join missing using (run_id)
)

select
    model,
    case
        when reasons <> '' then 'out'
        when row_number() over (order by reasons <> '', macro_f1 desc, p99_ms, model) = 1
            then 'best'
        else 'fits'
    end as verdict,
    nullif(reasons, '') as why_out,
    * exclude (model, faults, unknown, reasons),
    faults = '' and unknown is not null as needs_profile
from judged
order by reasons <> '', macro_f1 desc, p99_ms, model;
