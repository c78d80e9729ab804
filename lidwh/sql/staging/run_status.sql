-- A run's status among all runs, on datasets and on corpora alike. Of a model's finished runs in
-- one place, the one that was chosen last is current.
create or replace macro run_status(
    model, place, chosen_at, run_id, is_damaged, is_stale := false, is_finished := true
) as
case
    when is_damaged then 'damaged'
    when is_stale then 'stale'
    when not is_finished then 'unfinished'
    when row_number() over (
        partition by model, place order by is_finished desc, chosen_at desc, run_id
    ) > 1 then 'superseded'
    else 'current'
end;
