-- One row per committed run. Only runs whose status is 'current' are ranked.
-- 'superseded': the model ran again with other weights.
-- 'stale': the dataset has changed since, or the one that it is a sample of, or for an ensemble,
-- one of its members.
-- uses: stored_runs, stored_datasets, datasets, label_key()
create or replace view runs as
with current_versions as (
    select own.dataset_id
    from datasets as own
    left join datasets as parent on own.origin = 'sample of ' || parent.dataset
    where parent.dataset_id is null or parent.dataset_id = own.revision
),

own_status as (
    select
        run_id,
        model,
        dataset,
        case
            when is_damaged then 'damaged'
            when dataset_id not in (from current_versions) then 'stale'
            when row_number() over (
                partition by model, dataset_id order by chosen_at desc, run_id
            ) > 1 then 'superseded'
            else 'current'
        end as status,
        * exclude (run_id, model, dataset, identity, files, is_damaged, corrections),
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
