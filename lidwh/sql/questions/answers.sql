-- Every run's answer for some samples. One row per sample.
-- uses: answers(), class_name()
select
    sample_id,
    list({'model': model, 'name': name, 'score': score, 'correct': correct} order by model)
        as answers
from (
    select *, class_name(each.predicted) as name
    from answers($only_runs, $matching, null, $classes, $sets) as each
    where sample_id in (select unnest($samples::bigint[]))
)
group by sample_id;
