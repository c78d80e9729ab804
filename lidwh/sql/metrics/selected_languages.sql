-- The classes that a selection chooses, if it narrows them, and each set that holds one of those.
-- One row per (run_id, language).
-- uses: scorings(), counts(), language_tallies(), is_narrowed(), internal.gold_classes
-- uses: internal.answer_classes
create or replace macro selected_languages(only_runs, s) as table
with scored as materialized (from scorings(only_runs, s['matching'], s['classes'])),

counted as not materialized (from counts('scored', s['max_length'])),

picked as materialized (
    select run_id, language
    from language_tallies('scored', 'counted', struct_update(s, other_rows := true))
),

in_use as (
    select run_id, gold as classes_in_set
    from scored
    join internal.gold_classes using (gold_key, scoring)
    union
    select run_id, predicted from scored join internal.answer_classes using (label_key, scoring)
)

from (
    from picked
    union
    select run_id, classes_in_set
    from (
        select *, unnest(string_split(classes_in_set, ',')) as language
        from in_use
        where contains(classes_in_set, ',')
    )
    join picked using (run_id, language)
)
where is_narrowed(s);
