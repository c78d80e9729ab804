-- Like scorings(), for the datasets themselves. One row per stored version.
-- uses: internal.stored_datasets, internal.finer_classes, scoring_of()
create or replace macro gold_scorings(matching, classes) as table
select
    dataset,
    dataset_id,
    gold_key,
    has_scripts,
    has_varieties,
    scoring_of(matching, classes, default_classes) as scoring,
    scoring_of(matching, classes, default_classes) as pass,
    false as with_members
from internal.stored_datasets
join internal.finer_classes on source = gold_key;
