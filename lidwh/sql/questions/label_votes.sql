-- The labels of the runs in $members that count as another class than their own language.
-- uses: selected_runs(), label_matches(), run_labels()
select distinct run_id, raw_label, predicted
from run_labels($members) as own
join label_matches() using (dataset_id, label_key, raw_label)
where text_script is null and predicted <> own.language
order by all;
