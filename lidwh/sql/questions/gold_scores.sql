-- Each run's scores in the gold languages.
-- uses: language_scores()
select * exclude (slice)
from language_scores(
    $matching, $only_runs, $max_length, $scenario, $only_languages, $min_support, $other_rows
)
where support > 0
order by language, model;
