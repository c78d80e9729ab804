-- Latency within each length bucket, and within each language, in the newest profile of each model
-- on each dataset. One row per profile and bucket, or profile and language; the other is null.
-- uses: internal.stored_profiles, length_bucket(), percentile(), bucket_start()
create or replace view latency as
with newest as (
    from internal.stored_profiles
    qualify row_number() over (partition by model, dataset order by measured_at desc) = 1
),

timings as (select profile_id, model, dataset, unnest(timings, max_depth := 2) from newest)

select
    model,
    dataset,
    length_bucket(n_chars) as bucket,
    bucket_start(bucket) as min_chars,
    language,
    count(*) as texts,
    percentile(ms, 0.5) as p50_ms,
    percentile(ms, 0.99) as p99_ms,
    profile_id
from timings
group by profile_id, model, dataset, grouping sets ((bucket), (language))
having coalesce(bucket, language) is not null;
