-- Step 2: how often each gold class got each answer. One row per (run_id, pass, gold, predicted),
-- and per bucket if by_length. gold is null for unlabelled rows, and predicted for abstentions.
-- The counts are stored by length bucket, so rows are read only for the one that max_length cuts.
-- uses: internal.run_counts, internal.sample_facts, with_facts(), length_bucket(), classified()
-- uses: bucket_start()
create or replace macro counts(scored_runs, max_length, by_length := false) as table
with short as not materialized (
    from internal.sample_facts
    where n_chars between bucket_start(length_bucket(max_length)) and max_length
),

raw_counts as (
    select
        run_id,
        cell,
        written_script,
        raw_label,
        case when by_length then bucket end as bucket,
        sum(samples)::bigint as samples
    from (
        from internal.run_counts
        where max_length is null or bucket_start(bucket) < bucket_start(length_bucket(max_length))
        union all
        select run_id, cell, written_script, raw_label, length_bucket(n_chars), 1
        from with_facts(scored_runs, 'short')
    )
    group by all
),

keyed as not materialized (from raw_counts join query_table(scored_runs) using (run_id))

select run_id, pass, '' as slice, gold, predicted, bucket, sum(samples)::bigint as samples
from classified('keyed')
group by all;
