select * replace (row_id as parent_id)
from kept
order by row_id;
