-- The rows of the finished dataset, in the order of their sources.
with row_flags as (
    select row_id, array_to_string(list_sort(list_distinct(list(flag))), ',') as flags
    from flags
    group by row_id
)

select
    coalesce(joint_labels.label, scripted_rows.label) as gold_label,
    coalesce(group_id, source || ' row ' || source_row) as group_id,
    nullif(concat_ws(',', flags, case when unstripped is not null then 'stripped' end), '')
        as flags,
    columns('^(text|script|source|source_row|edition|other_\d+)$')
from scripted_rows
anti join drops using (row_id)
left join joint_labels using (row_id)
left join row_flags using (row_id)
order by row_id;
