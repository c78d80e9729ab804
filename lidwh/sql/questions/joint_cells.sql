-- What the bootstrap resamples for two runs. One row per pair, with its cells as lists.
-- uses: paired_cells()
select
    [run_a, run_b] as runs,
    list(gold) as gold,
    [list(predicted_a), list(predicted_b)] as predicted,
    [list(correct_a), list(correct_b)] as correct,
    list(samples) as samples
from paired_cells($runs_a, $runs_b, $matching, $max_length)
group by run_a, run_b;
