select position, step, gold, reason, samples
from funnel
order by position, gold, reason;
