-- Why rows were dropped, the commonest reason first.
select reason, step, count(*) as samples
from drops
group by reason, step
order by samples desc, reason;
