-- A text that stands under several varieties of a language is right in each. The copy that is kept
-- gets them all, as a set.
insert into joint_labels
select
    min(row_id),
    array_to_string(list_sort(list_distinct(flatten(list(string_split(label, ','))))), ',')
from equal_texts
anti join drops using (row_id)
where not is_vague
group by key, gold
having min(label) <> max(label);
