-- One dataset's dropped rows at some $places.
-- uses: dropped_rows
select * exclude (place)
from (select row_number() over () as place, * from dropped_rows)
where place in (select unnest($places::bigint[]))
order by place;
