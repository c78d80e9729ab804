-- What each run's model costs. One row per run whose model, or whose every member, has a profile
-- with the same weights and library: the newest on the run's dataset, else the newest of all.
-- An ensemble pays for each member on the share of rows that asks it, and holds them all in
-- memory. Its percentiles add those of the members that so many rows ask, so they are estimates.
-- wanted_runs names a relation in the shape of dataset_runs.
-- uses: profiles(), internal.dataset_runs
create or replace macro costs(wanted_runs, max_length := null) as table
with own as (
    select runs.run_id, profiles.*
    from internal.dataset_runs as runs
    join profiles(max_length) as profiles using (model, weights, library)
    qualify row_number() over (
        partition by runs.run_id order by profiles.dataset = runs.dataset desc, measured_at desc
    ) = 1
),

parts as (
    select run_id, unnest(coalesce(members, [{'run_id': run_id, 'share': 1.0}])) as member
    from query_table(wanted_runs)
)

select
    parts.run_id,
    1 / sum(member.share / samples_per_second) as samples_per_second,
    sum(p50_ms) filter (member.share >= 0.5) as p50_ms,
    case
        when bool_and(p99_ms is not null) filter (member.share >= 0.01)
            then sum(p99_ms) filter (member.share >= 0.01)
    end as p99_ms,
    sum(peak_memory_mb) as peak_memory_mb,
    sum(load_seconds) as load_seconds,
    string_agg(distinct dataset, ', ') as profiled_on,
    string_agg(distinct hardware || ', threads: ' || threads, '; ') as hardware
from parts
left join own on own.run_id = member.run_id
group by parts.run_id
having count(own.run_id) = count(*);
