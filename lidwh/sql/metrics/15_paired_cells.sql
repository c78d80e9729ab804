-- Two runs on one dataset, row against row. One row per (gold, predicted_a, predicted_b).
create or replace macro paired_cells(run_a, run_b, matching := 'aligned', max_length := null) as table
select
    gold,
    a.predicted as predicted_a,
    b.predicted as predicted_b,
    not a.correct and b.correct as is_fixed,
    a.correct and not b.correct as is_broken,
    count(*) as samples
from predictions(matching, [run_a]) as a
join predictions(matching, [run_b]) as b using (sample_id, gold)
where gold <> 'zxx' and (max_length is null or a.n_chars <= max_length)
group by gold, predicted_a, predicted_b, is_fixed, is_broken;
