-- The languages that the arguments choose, if they narrow them. One row per (run_id, language).
-- uses: language_scores(), is_narrowed()
create or replace macro selected_languages(
    matching, only_runs, max_length, scenario, only_languages, min_support
) as table
select run_id, language
from language_scores(matching, only_runs, max_length, scenario, only_languages, min_support)
where is_narrowed(scenario, only_languages, min_support);
