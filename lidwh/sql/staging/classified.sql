-- Gives a relation of answers its gold and predicted classes.
-- It needs dataset_id, gold_label, script, label_key, raw_label and the beginning of each text.
-- A label that names no script takes the text's, which is only looked at if no label states it.
-- uses: with_gold(), label_matches(), written_script(), if_mapped()
create or replace macro classified(answered, matching, classes) as table
with matches as materialized (from label_matches(matching, classes)),

matched as (
    select
        each.* exclude (stated_script, usual_script, beginning),
        if_mapped(each.raw_label, matches.raw_label, matches.predicted) as predicted,
        matches.predicted_script,
        matches.languages,
        case
            when classes in ('auto', 'script') and matches.takes_script
                then coalesce(stated_script, written_script(beginning), usual_script)
        end as text_script
    from with_gold(answered, matching, classes) as each
    left join (from matches where text_script is null) as matches
        using (dataset_id, label_key, raw_label)
)

select
    matched.* exclude (languages, text_script) replace (
        case
            when matched.text_script is null then matched.predicted
            else coalesce(scripted.predicted, matched.languages)
        end as predicted
    )
from matched
left join matches as scripted using (dataset_id, label_key, raw_label, text_script);
