-- The language, or set of languages, of each gold label. One row per (dataset_id, gold_label).
-- gold is null for a label that gives no language, such as und. script is the label's own.
-- uses: gold_classes(), as_set()
create or replace macro gold_labels(matching := 'aligned') as table
select dataset_id, gold_label, as_set(list(language)) as gold, min(label_script) as script
from gold_classes(matching, 'language')
group by dataset_id, gold_label;
