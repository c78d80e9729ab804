-- The gold class, or set of classes, of each sample. One row per (dataset_id, sample_id).
-- uses: internal.sample_facts, gold_scorings(), internal.gold_classes
create or replace macro sample_classes(matching, max_length, classes) as table
select dataset_id, sample_id, gold
from internal.sample_facts
join (
    select dataset_id, cell, gold
    from gold_scorings(matching, classes)
    join internal.gold_classes using (gold_key, scoring)
) using (dataset_id, cell)
where max_length is null or n_chars <= max_length;
