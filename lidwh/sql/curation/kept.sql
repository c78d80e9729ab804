-- The rows that no step has dropped so far.
create or replace view kept as
select *
from all_rows
anti join drops using (row_id);
