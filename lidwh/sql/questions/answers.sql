-- Every run's answer for some samples. One row per sample.
-- uses: predictions(), language_names
select
    sample_id,
    list({'model': model, 'name': name, 'score': score, 'correct': correct} order by model)
        as answers
from predictions($matching, $only_runs)
left join language_names on language = predicted
where sample_id in (select unnest($samples::bigint[]))
group by sample_id;
