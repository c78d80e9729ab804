-- Every copy of a text that carries several languages. Nothing says which of them is right.
with labels as (
    select distinct key, gold
    from equal_texts
    where not is_vague
),

conflicts as (
    select key, array_to_string(list_sort(list(gold)), ', ') as languages
    from labels
    semi join (select key from labels group by key having count(*) > 1) using (key)
    group by key
)

select row_id, 'label_conflict' as reason, languages as detail
from equal_texts
join conflicts using (key);
