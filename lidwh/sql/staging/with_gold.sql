-- Gives a relation with dataset_id, gold_label and script its gold class, or set of classes.
-- stated_script is what the dataset says of the text, and usual_script what its language suggests.
-- uses: gold_classes(), as_set(), if_mapped()
create or replace macro with_gold(labelled, matching, classes) as table
with cells as materialized (
    select
        dataset_id,
        gold_label,
        script_cell,
        as_set(list(language || detail)) as gold,
        min(class_script) as stated_script,
        min(usual_script) as usual_script
    from gold_classes(matching, classes)
    group by dataset_id, gold_label, script_cell
),

labels as (
    from cells
    qualify row_number() over (
        partition by dataset_id, gold_label order by script_cell nulls first
    ) = 1
)

select
    each.*,
    if_mapped(each.gold_label, labels.gold_label, coalesce(cells.gold, labels.gold)) as gold,
    coalesce(cells.stated_script, labels.stated_script) as stated_script,
    labels.usual_script
from query_table(labelled) as each
left join labels using (dataset_id, gold_label)
left join cells
    on cells.dataset_id = each.dataset_id
    and cells.gold_label = each.gold_label
    and cells.script_cell = each.script;
