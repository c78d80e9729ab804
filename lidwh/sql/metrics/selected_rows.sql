-- The rows of a relation with run_id, gold and predicted, as the selection sees them.
-- gold_selected: the row is scored. predicted_selected: it is taken for a language that is.
-- Rows of the other languages, and non-language, are left out if other_rows is false.
-- uses: selected_languages(), is_narrowed()
create or replace macro selected_rows(relation, only_runs, s) as table
with wanted as materialized (from selected_languages(only_runs, s))

select
    each.*,
    not is_narrowed(s) or golds.language is not null as gold_selected,
    not is_narrowed(s) or answers.language is not null as predicted_selected
from query_table(relation) as each
left join wanted as golds on golds.run_id = each.run_id and golds.language = each.gold
left join wanted as answers on answers.run_id = each.run_id and answers.language = each.predicted
where s['other_rows'] or (gold_selected and each.gold is distinct from 'zxx');
