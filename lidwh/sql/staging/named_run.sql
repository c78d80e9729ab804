-- The id of the run that an id, or a model's name in any letter case, means. It fails if none does.
-- uses: dataset_runs
create or replace macro named_run(run_name, dataset_name) as (
    select case
        when count(*) = 1 then min(run_id)
        when count(*) = 0 then error(concat('No run or current model is called ', run_name, '.'))
        else error(concat(
            run_name, ' has several runs. Give dataset := one of ', string_agg(dataset, ', '), '.'
        ))
    end
    from (
        from dataset_runs
        where (run_id = run_name or (lower(model) = lower(run_name) and status = 'current'))
            and (dataset_name is null or lower(dataset) = lower(dataset_name))
        qualify rank() over (order by model = run_name desc) = 1
    )
);
