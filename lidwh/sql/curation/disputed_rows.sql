-- Runs in the warehouse. The samples that two or more models give one and the same wrong language.
-- Only models that can emit the gold language have a say, and all of those must agree.
-- uses: predictions(), run_languages()
select dataset as source, sample_id as source_row, min(predicted) as predicted
from predictions(only_runs := $runs, classes := 'language') as answers
semi join run_languages(only_runs := $runs, classes := 'language') as known
    on answers.run_id = known.run_id and split_part(answers.gold, ',', 1) = known.language
group by dataset, sample_id
having count(*) > 1
    and count(predicted) = count(*)
    and min(predicted) = max(predicted)
    and not bool_or(correct);
