-- A piece needs to know only that its text was stripped. A copy for each would be quadratic.
select * replace (row_id as parent_id, left(unstripped, 0) as unstripped)
from kept
order by row_id;
