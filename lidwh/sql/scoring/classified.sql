-- Gives each row of a relation of answers its gold and its predicted class, by looking them up.
-- The relation needs gold_key, label_key, scoring, cell, written_script and raw_label.
-- Where scripts are scored, a label that names none takes the script of the text.
-- uses: internal.gold_classes, internal.answer_classes
create or replace macro classified(answered) as table
with meanings as materialized (from internal.answer_classes)

select
    each.*,
    golds.gold_label,
    golds.gold,
    case
        when own.takes_script and coalesce(stated_script, written_script, usual_script) is not null
            then coalesce(scripted.predicted, own.languages)
        else own.predicted
    end as predicted,
    own.predicted_script
from query_table(answered) as each
left join internal.gold_classes as golds using (gold_key, scoring, cell)
left join (from meanings where text_script is null) as own using (label_key, scoring, raw_label)
left join (from meanings where text_script is not null) as scripted
    on scripted.label_key = each.label_key
    and scripted.scoring = each.scoring
    and scripted.raw_label = each.raw_label
    and scripted.text_script = coalesce(stated_script, written_script, usual_script);
