-- What the bootstrap resamples for one run. One row per run, with its cells as lists.
-- uses: all_cells()
select
    [run_id] as runs,
    list(gold) as gold,
    [list(predicted)] as predicted,
    [list(correct)] as correct,
    list(samples) as samples
from all_cells($matching, $only_runs, $max_length)
where gold <> 'zxx'
group by run_id;
