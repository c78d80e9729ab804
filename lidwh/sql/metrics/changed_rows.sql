-- The labelled rows that each of runs_b answers otherwise than run_a, on the same dataset.
-- One row per (run_b, sample_id).
-- uses: answers()
create or replace macro changed_rows(run_a, runs_b, s) as table
with both_sides as materialized (
    select run_id, dataset_id, sample_id, gold, predicted, correct
    from answers(
        list_prepend(run_a, runs_b::varchar[]),
        s['matching'], s['max_length'], s['classes'], s['sets']
    )
    where gold is not null
)

select
    b.run_id as run_b,
    a.dataset_id,
    sample_id,
    a.gold,
    a.predicted as predicted_a,
    b.predicted as predicted_b,
    a.correct as correct_a,
    b.correct as correct_b
from (from both_sides where run_id = run_a) as a
join (from both_sides where run_id <> run_a) as b using (sample_id)
where a.predicted is distinct from b.predicted;
