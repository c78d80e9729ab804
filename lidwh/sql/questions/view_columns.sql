-- The columns of one view.
select column_name, data_type as column_type
from information_schema.columns
where table_name = $view
order by ordinal_position;
