-- The counts that are stored with a run. Both files hold every sample, in sample_id order.
-- uses: length_bucket()
select run_id, gold_label, raw_label, length_bucket(n_chars) as bucket, count(*) as samples
from read_parquet($predictions, hive_partitioning = false)
positional join (
    select gold_label, n_chars from read_parquet($samples, hive_partitioning = false)
)
group by run_id, gold_label, raw_label, bucket
order by gold_label, raw_label, bucket;
