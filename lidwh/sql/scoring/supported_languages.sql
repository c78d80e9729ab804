-- The classes that each run's model can emit, after matching. One row per (run_id, pass, language).
-- uses: internal.answer_classes
create or replace macro supported_languages(scored_runs) as table
select distinct run_id, pass, dataset_id, unnest(string_split(predicted, ',')) as language
from query_table(scored_runs)
join internal.answer_classes using (label_key, scoring)
where is_listed;
