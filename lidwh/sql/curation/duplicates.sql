-- Every copy of a text but the first with each label. A vague label gives way to an exact one.
with remaining as (
    select * from equal_texts anti join drops using (row_id)
),

originals as (
    select key, gold, min(row_id) as row_id
    from remaining
    where not is_vague
    group by key, gold
),

firsts as (
    select key, source || ' row ' || source_row as place
    from remaining
    semi join (select min(row_id) as row_id from originals group by key) using (row_id)
)

select row_id, 'duplicate' as reason, 'of ' || place as detail
from remaining
anti join originals using (row_id)
join firsts using (key);
