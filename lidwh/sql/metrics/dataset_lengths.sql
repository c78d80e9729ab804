-- One row per (dataset, length bucket), in code points after NFC.
-- uses: samples, length_bucket(), bucket_start()
create or replace view dataset_lengths as
with counted as (
    select dataset, length_bucket(n_chars) as bucket, count(*) as samples
    from samples
    where n_chars is not null
    group by dataset, length_bucket(n_chars)
)

select
    dataset,
    bucket,
    bucket_start(bucket) as min_chars,
    samples,
    samples / sum(samples) over (partition by dataset) as share
from counted
order by dataset, min_chars;
