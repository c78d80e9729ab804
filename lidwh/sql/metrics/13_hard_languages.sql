-- How the models together do on each gold language. One row per (dataset, language).
create or replace macro hard_languages(matching := 'aligned', only_runs := null) as table
select
    dataset,
    language,
    name,
    support,
    count(*) filter (is_supported) as models_supporting,
    avg(f1) as mean_f1,
    max(f1) as best_f1,
    first(model order by f1 desc, model) filter (f1 > 0) as best_model
from language_scores(matching, only_runs)
where support > 0 and run_id in (select run_id from runs where members is null)
group by dataset, language, name, support
order by dataset, models_supporting = 0, best_f1, mean_f1, language;

create or replace view hard_languages as
select * from hard_languages();
