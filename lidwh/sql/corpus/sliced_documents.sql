-- Documents with a column `slice`: their shard, their host, or else their value in `field_values`.
create or replace macro sliced_documents(documents, by_field, field_values) as table
select
    * exclude (value),
    case by_field when 'shard' then shard when 'host' then host else value end as slice
from query_table(documents)
left join query_table(field_values) using (shard, position);
