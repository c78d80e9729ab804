-- One row per committed run on a dataset. Only runs whose status is 'current' are ranked.
-- A run is stale if the dataset has changed since, or the one that it is a sample of, or for an
-- ensemble, one of its members.
-- uses: stored_runs, stored_datasets, datasets, label_key(), run_status()
create or replace view dataset_runs as
with current_versions as (
    select own.dataset_id
    from datasets as own
    left join datasets as parent on own.parent = parent.dataset
    where parent.dataset_id is null or parent.dataset_id = own.revision
),

own_status as (
    select
        run_id,
        model,
        dataset,
        run_status(
            model, dataset_id, chosen_at, run_id, is_damaged,
            is_stale := dataset_id not in (from current_versions)
        ) as status,
        * exclude (
            run_id, model, dataset, identity, files, is_damaged, corrections, kind, cascade_threshold
        ),
        label_key(corrections, run_id, label_source) as label_key
    from stored_runs
    left join (select dataset_id, corrections from stored_datasets) using (dataset_id)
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
