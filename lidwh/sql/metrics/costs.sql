-- What each run's model costs. One row per run whose model, or whose every member, has a profile
-- with the same weights and library: the newest on the run's dataset, else the newest of all.
-- An ensemble pays for each member on the share of rows that asks it, and holds them all in memory.
-- uses: profiles, internal.dataset_runs, run_members()
create or replace macro costs() as table
with own as (
    select runs.run_id as member_id, profiles.*
    from internal.dataset_runs as runs
    join profiles using (model, weights, library)
    qualify row_number() over (
        partition by runs.run_id order by profiles.dataset = runs.dataset desc, measured_at desc
    ) = 1
)

select
    run_id,
    1 / sum(share / samples_per_second) as samples_per_second,
    sum(peak_memory_mb) as peak_memory_mb,
    sum(load_seconds) as load_seconds,
    string_agg(distinct dataset, ', ') as profiled_on,
    string_agg(distinct hardware || ', threads: ' || threads, '; ') as hardware
from run_members()
left join own using (member_id)
group by run_id
having count(profile_id) = count(*);
