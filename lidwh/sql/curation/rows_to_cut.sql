-- A piece needs to know only that its text was stripped. A copy for each would be quadratic.
select kept.* replace (
    row_id as parent_id,
    left(unstripped, 0) as unstripped,
    coalesce(joint_labels.label, kept.label) as label
)
from kept
left join joint_labels using (row_id)
order by row_id;
