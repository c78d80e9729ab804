-- The answers of runs on a dataset and on its editions, for the rows that the selection takes from
-- the original. One row per (run_id, sample_id), with the original row's lot.
-- uses: answers(), internal.sample_facts, internal.sample_groups
create or replace macro paired_answers(original, only_runs, s) as table
select run_id, pass, dataset_id, sample_id, gold, predicted, correct, lot
from answers(only_runs, s['matching'], null, s['classes'], s['sets'])
join (
    select sample_id, lot
    from internal.sample_facts
    join internal.sample_groups using (dataset_id, sample_id)
    where dataset_id = original and (s['max_length'] is null or n_chars <= s['max_length'])
) using (sample_id)
where gold is not null;
