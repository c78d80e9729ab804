-- The runs whose models a run needs, each with the share of rows that asks it.
-- One row per member of an ensemble. Any other run is its own only member.
-- uses: internal.dataset_runs
create or replace macro run_members() as table
select run_id, member.run_id as member_id, member.share as share
from (
    select run_id, unnest(coalesce(members, [{'run_id': run_id, 'share': 1.0}])) as member
    from internal.dataset_runs
);
