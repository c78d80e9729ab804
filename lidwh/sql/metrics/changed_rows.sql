-- The labelled rows that two runs on one dataset answer differently. The lists runs_a and runs_b go
-- together. One row per (run_a, run_b, sample_id).
-- uses: predictions()
create or replace macro changed_rows(runs_a, runs_b, matching, max_length, classes, sets) as table
with answers as materialized (
    select run_id, dataset_id, sample_id, gold, predicted, correct
    from predictions(matching, runs_a::varchar[] || runs_b::varchar[], max_length, classes, sets)
    where gold is not null
)

select
    run_a,
    run_b,
    a.dataset_id,
    a.sample_id,
    a.gold,
    a.predicted as predicted_a,
    b.predicted as predicted_b,
    a.correct as correct_a,
    b.correct as correct_b
from (select unnest(runs_a::varchar[]) as run_a, unnest(runs_b::varchar[]) as run_b)
join answers as a on a.run_id = run_a
join answers as b on b.run_id = run_b and b.dataset_id = a.dataset_id and b.sample_id = a.sample_id
where a.predicted is distinct from b.predicted;
