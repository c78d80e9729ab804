-- A doubt about a text is a doubt about its pieces.
insert into flags
select pieces.row_id, flag
from all_rows as pieces
join flags on flags.row_id = pieces.parent_id;
