-- What the labels of each run count as on its dataset: the rows of answer_classes, by run_id.
-- uses: scorings(), internal.answer_classes
create or replace macro run_classes(only_runs, matching := 'aligned', classes := 'auto') as table
select run_id, raw_label, text_script, predicted, is_listed
from scorings(only_runs, matching, classes)
join internal.answer_classes using (label_key, scoring);
