-- The same counts by lot instead of length, so that an interval reads no prediction.
-- Each kind of row lists the lots that have it, and how often.
-- uses: internal.stored_predictions, internal.sample_facts, internal.sample_groups
select run_id, cell, written_script, raw_label, list(lot) as lots, list(samples) as samples
from (
    select run_id, cell, written_script, raw_label, lot, count(*) as samples
    from internal.stored_predictions
    join internal.sample_facts using (sample_id)
    join internal.sample_groups using (sample_id)
    group by all
)
group by all;
