-- The rows that one run got wrong, most confident first.
-- uses: mistakes()
select * exclude (run_id)
from mistakes(
    $only_gold, $only_predicted,
    $matching, $only_runs, $max_length, $scenario, $only_languages, $min_support, $other_rows
)
order by score desc nulls last, sample_id
limit $limit;
