-- The dropped rows, with their texts as they were before stripping.
select
    source,
    source_row,
    case when edition = 'whole' then coalesce(unstripped, text) else text end as text,
    gold,
    script,
    step,
    reason,
    detail
from scripted_rows
join drops using (row_id)
order by row_id;
