-- One row per committed run. Only runs whose status is 'current' are ranked.
-- 'superseded': the model ran again with other weights.
-- 'stale': the dataset has changed since, or for an ensemble, one of its members.
create or replace view runs as
with own_status as (
    select
        run_id,
        model,
        dataset,
        case
            when is_damaged then 'damaged'
            when dataset_id not in (select dataset_id from datasets) then 'stale'
            when row_number() over (
                partition by model, dataset_id order by chosen_at desc, run_id
            ) > 1 then 'superseded'
            else 'current'
        end as status,
        * exclude (
            run_id, model, dataset, model_labels, emitted_labels, identity, chosen_at, files,
            is_damaged
        )
    from stored_runs
),

outdated_ensembles as (
    select run_id
    from (select run_id, unnest(members).run_id as member from own_status)
    where member not in (select run_id from own_status where status = 'current')
)

select * replace (
    case when run_id in (from outdated_ensembles) then 'stale' else status end as status
)
from own_status;
