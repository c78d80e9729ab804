-- The stored counts with both sides mapped to languages. Every ranking starts here.
-- One row per (run_id, raw gold label, raw prediction, bucket).
create or replace macro counts(matching := 'aligned', only_runs := null) as table
select
    run_id,
    runs.model,
    runs.dataset,
    labels.gold,
    -- Only the stock shell can see a run before it sees that run's labels.
    case
        when
            (stored.raw_label is not null and matches.raw_label is null)
            or (stored.gold_label is not null and labels.gold_label is null)
            then error('An ingest finished mid-query. Run it again.')
        else matches.predicted
    end as predicted,
    stored.bucket,
    stored.samples
from stored_counts as stored
join selected_runs(only_runs) as runs using (run_id)
left join gold_labels(matching) as labels using (dataset_id, gold_label)
left join label_matches(matching) as matches using (dataset_id, label_source, raw_label);
