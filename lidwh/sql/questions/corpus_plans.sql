-- Each plan as its last sheet had it, latest first.
-- uses: internal.plans
select * exclude (drawn_at, contents, shards)
from internal.plans
qualify row_number() over (partition by run_id, language, plan_id order by drawn_at desc) = 1
order by drawn_at desc, language;
