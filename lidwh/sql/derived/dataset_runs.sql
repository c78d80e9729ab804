-- One row per committed run on a dataset. Only runs whose status is 'current' are ranked.
-- A run is stale if the dataset has changed since, or the one that it is a sample of, or for an
-- ensemble, one of its members.
-- uses: internal.stored_runs, datasets, run_status()
with versions as materialized (from datasets),

current_versions as (
    select own.dataset_id
    from versions as own
    left join versions as parent on own.parent = parent.dataset
    where parent.dataset_id is null or parent.dataset_id = own.revision
),

own_status as materialized (
    select
        run_id,
        model,
        dataset,
        run_status(
            model, dataset_id, chosen_at, run_id, is_damaged,
            is_stale := dataset_id not in (from current_versions)
        ) as status,
        * exclude (run_id, model, dataset, is_damaged)
    from internal.stored_runs
),

outdated_ensembles as (
    select run_id
    from (select run_id, unnest(members).run_id as member from own_status where status <> 'damaged')
    where member not in (select run_id from own_status where status = 'current')
)

select * replace (
    case when run_id in (from outdated_ensembles) then 'stale' else status end as status
)
from own_status;
