-- The id of the one run that an id, or a model's name, means. It fails if none does, or several.
-- uses: selected_runs()
create or replace macro named_run(run_name, dataset_name) as (
    select case
        when count(*) = 1 then min(run_id)
        when count(*) = 0
            then error(
                concat(run_name, ' has no run on ', coalesce(dataset_name, 'a dataset'), '.')
            )
        else error(concat(
            run_name, ' has several runs. Give dataset := one of ', string_agg(dataset, ', '), '.'
        ))
    end
    from selected_runs([run_name])
    where dataset_name is null or lower(dataset) = lower(dataset_name)
);
