-- The gold languages that each run's average is over. One row per run.
-- uses: language_scores()
select run_id, list(language) as languages
from language_scores(
    $matching, $only_runs, $max_length, $scenario, $only_languages, $min_support, $other_rows
)
where support > 0
group by run_id;
