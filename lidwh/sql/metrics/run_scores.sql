-- Every figure of the leaderboard that depends on one run alone, but for finer_scores.
-- One row per run.
-- samples counts the scored rows.
-- uses: averages(), unscored_rows(), stored_runs, dataset_classes, classes_of()
create or replace macro run_scores(
    matching := 'aligned', only_runs := null, max_length := null,
    scenario := 'all', only_languages := null, min_support := 0, other_rows := true,
    classes := 'auto', sets := 'loose'
) as table
select
    run_id,
    coalesce(scores.samples, 0) as samples,
    coalesce(scores.languages, 0) as languages,
    scores.accuracy,
    scores.macro_f1,
    exact.macro_f1 as macro_f1_exact,
    scores.macro_f1_observed,
    scores.macro_f1_supported,
    scores.languages_supported,
    scores.macro_precision,
    scores.macro_recall,
    scores.micro_precision,
    scores.micro_recall,
    scores.micro_f1,
    scores.micro_f1_gold_only,
    scores.mean_fpr,
    scores.abstention_rate,
    unscored.unlabelled,
    unscored.non_language,
    unscored.false_alarm_rate,
    classes_of(classes, default_classes) as classes
from unscored_rows(only_runs, max_length) as unscored
join stored_runs using (run_id)
left join dataset_classes using (dataset_id)
left join averages(
    matching, only_runs, max_length, scenario, only_languages, min_support, other_rows,
    classes, sets
) as scores using (run_id)
left join averages(
    'exact', only_runs, max_length, scenario,
    -- A macrolanguage that was a class may be none without the folding.
    case
        when matching = 'macrolanguage'
            then list_transform(only_languages::varchar[], lambda entry: entry || ' or members')
        else only_languages
    end,
    min_support, other_rows, classes, sets
) as exact using (run_id);
