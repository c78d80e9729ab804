-- Counts the rows that a step dropped, and with a null reason those that it passed on.
-- The rows were split as they were read, so the merge counts only the first piece of each.
insert into funnel
select $position, $step, gold, reason, count(*)
from all_rows
left join drops using (row_id)
where drops.step = $step or (drops.step is null and ($step <> 'merge' or piece = 0))
group by gold, reason;
