-- Each run's counts in each of the languages that its average is over.
-- uses: language_tallies()
select run_id, language, support, predictions, correct
from language_tallies(
    $matching, $only_runs, $max_length, $scenario, $only_languages, $min_support, $other_rows,
    $classes, $sets, null
)
where is_gold
order by language;
