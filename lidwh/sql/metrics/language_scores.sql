-- Precision, recall, F1 and false positive rate. One row per (run_id, language), where language is
-- a class. language_tallies says how the arguments choose them.
-- An abstention is a miss, never a false positive. Naming a language for non-language (zxx) is one.
-- A language that was only predicted has support 0, and null recall and F1, so that the mean of f1
-- is macro F1. One that was never predicted has null precision.
-- fpr divides by all other labelled rows. fpr_commonlid is the figure in CommonLID's
-- summaries, which divides by the false positives plus the right rows of other languages.
-- uses: tallies(), selection(), class_name()
create or replace macro language_scores(
    matching := 'aligned', only_runs := null, max_length := null,
    scenario := 'all', only_languages := null, min_support := 0, other_rows := true,
    classes := 'auto', sets := 'loose'
) as table
select
    run_id,
    model,
    dataset,
    language,
    class_name(scores.language) as name,
    support,
    predictions,
    correct,
    abstentions,
    precision,
    recall,
    case when is_gold then f1 end as f1,
    fpr,
    fpr_commonlid,
    is_supported,
    is_gold
from tallies(only_runs, selection(
    matching, max_length, scenario, only_languages, min_support, other_rows, classes, sets
)) as scores;

create or replace view language_scores as
select * from language_scores();
