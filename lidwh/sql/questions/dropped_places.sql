-- Which of one dataset's dropped rows a $step left out. Without one, all.
-- uses: dropped_rows
select place
from (select row_number() over () as place, step from dropped_rows)
where coalesce(step = $step, true)
order by place;
