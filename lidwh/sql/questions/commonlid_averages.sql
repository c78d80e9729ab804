-- The macro and micro parts of a run's summary.json.
-- commonlid has no notion of non-language, so those rows are left out.
-- uses: averages()
select
    samples,
    {
        'f1_gold_only': macro_f1,
        'precision_gold_only': macro_precision,
        'recall_gold_only': macro_recall,
        'n_languages_gold': languages,
        'f1_observed': macro_f1_observed,
        'precision_observed': macro_precision_observed,
        'recall_observed': macro_recall_observed,
        'n_languages_observed': languages_observed
    } as macro,
    {
        'f1_gold_only': micro_f1_gold_only,
        'precision_gold_only': coalesce(micro_precision_gold_only, 0),
        'recall_gold_only': micro_recall,
        'n_correct_gold': right_rows,
        'n_predictions_gold': predicted_rows_gold_only,
        'n_gold_samples': samples,
        'f1_observed': micro_f1,
        'precision_observed': coalesce(micro_precision, 0),
        'recall_observed': micro_recall,
        'n_correct_observed': right_rows,
        'n_predictions_observed': predicted_rows
    } as micro
from averages('exact', $only_runs, other_rows := false, classes := $classes, sets := $sets);
