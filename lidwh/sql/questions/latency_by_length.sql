-- The latency of the runs' models in each length bucket.
-- uses: latency, selected_runs()
select latency.*
from latency
semi join selected_runs($only_runs) using (model, dataset)
where bucket is not null and ($max_length is null or min_chars <= $max_length)
order by model, min_chars;
