-- One run's thresholds, each with the raw labels that it applies to.
-- uses: thresholds(), label_matches(), stored_run_labels, runs
with labels as (
    select distinct dataset_id, label_source, unnest(model_labels || emitted_labels) as raw_label
    from stored_run_labels
    join runs using (run_id)
    where run_id = $run
),

by_language as (
    select predicted as language, list_sort(list(raw_label)) as raw_labels
    from labels
    join label_matches($matching) using (dataset_id, label_source, raw_label)
    group by predicted
)

select thresholds.*, raw_labels
from thresholds(
    $run, $target, $matching, map($languages::varchar[], $shares::double[]),
    $max_length, $scenario, $only_languages, $min_support, $other_rows
) as thresholds
left join by_language using (language)
order by language;
