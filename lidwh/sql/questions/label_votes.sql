-- The labels of the runs in $members that count as another class than their own language.
-- uses: run_classes(), run_labels()
select distinct run_id, raw_label, predicted
from run_labels($members) as own
join run_classes($members) using (run_id, raw_label)
where text_script is null and predicted <> own.language
order by all;
