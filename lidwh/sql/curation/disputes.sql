-- The models saw the source's row, so all of its sentences share their verdict.
select row_id, 'models_dispute' as reason, 'looks like ' || predicted as detail
from kept
join disputed_rows using (source, source_row);
