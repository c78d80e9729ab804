-- The shards whose sizes each plan has stored.
-- uses: internal.plans
select plan_id, flatten(list(list_transform(shards, lambda x: x.content))) as contents
from internal.plans
where shards is not null
group by plan_id;
