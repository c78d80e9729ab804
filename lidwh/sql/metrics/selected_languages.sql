-- The classes that the arguments choose, if they narrow them, and each set that holds one of those.
-- One row per (run_id, language).
-- uses: language_tallies(), is_narrowed(), gold_classes(), label_matches(), dataset_runs, as_set()
create or replace macro selected_languages(
    matching, only_runs, max_length, scenario, only_languages, min_support, classes
) as table
with chosen as materialized (
    select run_id, dataset_id, language
    from language_tallies(
        matching, only_runs, max_length, scenario, only_languages, min_support, true, classes,
        'strict', null
    )
    join dataset_runs using (run_id)
    where is_narrowed(scenario, only_languages, min_support)
),

sets_in_use as (
    select dataset_id, as_set(list(language || detail)) as classes_in_set
    from gold_classes(matching, classes)
    group by dataset_id, gold_label, script_cell
    union
    select dataset_id, predicted from label_matches(matching, classes)
)

select run_id, language from chosen
union
select run_id, classes_in_set
from (
    select *, unnest(string_split(classes_in_set, ',')) as language
    from sets_in_use
    where contains(classes_in_set, ',')
)
join chosen using (dataset_id, language);
