-- How long each run's model takes for one text of its dataset, up to max_length characters.
-- One row per run whose model, or whose every member, was timed on texts of that length.
-- The time grows with the text. So a profile on other rows counts only if its texts are as long:
-- the median and the 99th percentile of their lengths are within a quarter of the dataset's.
-- An ensemble's percentiles add those of the members that so many rows ask, so they are estimates.
-- uses: internal.dataset_runs, internal.stored_profiles, internal.sample_facts, run_members()
-- uses: percentile()
create or replace macro latencies(max_length) as table
with timed as materialized (
    select
        run_id as member_id,
        runs.dataset_id,
        profiles.dataset_id is not distinct from runs.dataset_id as is_on_its_rows,
        measured_at,
        percentile(timing.ms, 0.5) as p50_ms,
        percentile(timing.ms, 0.99) as p99_ms,
        quantile_disc(timing.n_chars, [0.5, 0.99]) as timed_lengths
    from internal.dataset_runs as runs
    join (select *, unnest(timings) as timing from internal.stored_profiles) as profiles
        using (model, weights, library)
    where max_length is null or timing.n_chars <= max_length
    group by run_id, runs.dataset_id, is_on_its_rows, profile_id, measured_at
),

wanted as (
    select dataset_id, quantile_disc(n_chars, [0.5, 0.99]) as lengths
    from internal.sample_facts
    semi join (from timed where not is_on_its_rows) using (dataset_id)
    where max_length is null or n_chars <= max_length
    group by dataset_id
),

own as (
    select member_id, p50_ms, p99_ms
    from timed
    left join wanted using (dataset_id)
    where is_on_its_rows or (
        timed_lengths[1] / lengths[1] between 0.8 and 1.25
        and timed_lengths[2] / lengths[2] between 0.8 and 1.25
    )
    qualify row_number() over (
        partition by member_id order by is_on_its_rows desc, measured_at desc
    ) = 1
)

select
    run_id,
    sum(p50_ms) filter (share >= 0.5) as p50_ms,
    case
        when bool_and(p99_ms is not null) filter (share >= 0.01)
            then sum(p99_ms) filter (share >= 0.01)
    end as p99_ms
from run_members() as members
left join own using (member_id)
group by run_id
having count(own.member_id) = count(*);
