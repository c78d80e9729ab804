-- How the models together do on each gold language. One row per (dataset, language).
-- uses: language_scores(), internal.dataset_runs
create or replace macro hard_languages(
    matching := 'aligned', only_runs := null, max_length := null,
    scenario := 'all', only_languages := null, min_support := 0, other_rows := true,
    classes := 'auto', sets := 'loose'
) as table
select
    dataset,
    language,
    name,
    max(support) as support,
    count(*) filter (is_supported) as models_supporting,
    avg(f1) as mean_f1,
    max(f1) as best_f1,
    first(model order by f1 desc, model) filter (f1 > 0) as best_model
from language_scores(
    matching, only_runs, max_length, scenario, only_languages, min_support, other_rows,
    classes, sets
)
where is_gold and run_id in (select run_id from internal.dataset_runs where members is null)
group by dataset, language, name
order by dataset, models_supporting = 0, best_f1, mean_f1, language;

create or replace view hard_languages as
select * from hard_languages();
