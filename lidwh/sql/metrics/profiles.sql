-- One row per measurement of a model. Latency is over single texts.
-- uses: internal.stored_profiles, percentile()
create or replace view profiles as
with timings as (select profile_id, unnest(timings, max_depth := 2) from internal.stored_profiles),

latency as (
    select profile_id, percentile(ms, 0.5) as p50_ms, percentile(ms, 0.99) as p99_ms
    from timings
    group by profile_id
)

select
    model,
    dataset,
    batch_texts / batch_seconds as samples_per_second,
    p50_ms,
    p99_ms,
    peak_memory_mb,
    load_seconds,
    len(timings) as timed_texts,
    threads,
    hardware,
    weights,
    library,
    measured_at,
    profile_id,
    peak_gpu_memory_mb
from internal.stored_profiles
left join latency using (profile_id);
