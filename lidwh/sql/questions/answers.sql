-- Every run's answer for some samples. One row per sample.
-- uses: predictions(), class_name()
select
    sample_id,
    list({'model': model, 'name': name, 'score': score, 'correct': correct} order by model)
        as answers
from (
    select *, class_name(answers.predicted) as name
    from predictions($matching, $only_runs, null, $classes, $sets) as answers
    where sample_id in (select unnest($samples::bigint[]))
)
group by sample_id;
