-- A row with no gold label, or und, could never be scored.
select row_id, 'no_label' as reason, null as detail
from kept
where gold is null;
