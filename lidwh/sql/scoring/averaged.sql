-- Step 4: macro and micro averages. One row per (run_id, pass, slice) that has a language to score.
-- Macro averages are means over gold languages, with a missing precision counted as 0.
-- They skip a label of a set that the model never needed and never named, which has no F1.
--   _observed   adds the languages that were only predicted.
--   _supported  keeps the gold languages that the model can emit.
-- Micro averages count every prediction. _gold_only is CommonLID's variant, which ignores
-- predictions of languages outside the gold labels.
-- uses: macro_mean()
create or replace macro averaged(tallied) as table
select
    run_id,
    pass,
    slice,
    coalesce(sum(own_rows), 0)::bigint as samples,
    count(f1) filter (is_gold) as languages,
    nullif(count(f1) filter (is_gold and is_supported), 0) as languages_supported,
    count(f1) as languages_observed,
    sum(correct)::bigint as right_rows,
    sum(predictions)::bigint as predicted_rows,
    (sum(predictions) filter (is_gold))::bigint as predicted_rows_gold_only,
    sum(scores.right_rows) / sum(own_rows) as accuracy,
    macro_mean(coalesce(precision, 0), is_gold and f1 is not null) as macro_precision,
    macro_mean(recall, true) as macro_recall,
    macro_mean(f1, is_gold) as macro_f1,
    macro_mean(coalesce(precision, 0), f1 is not null) as macro_precision_observed,
    macro_mean(coalesce(recall, 0), f1 is not null) as macro_recall_observed,
    macro_mean(f1, true) as macro_f1_observed,
    macro_mean(f1, is_gold and is_supported) as macro_f1_supported,
    sum(correct) / nullif(sum(predictions), 0) as micro_precision,
    sum(correct) / nullif(sum(support), 0) as micro_recall,
    2 * sum(correct) / nullif(sum(support + predictions), 0) as micro_f1,
    sum(correct) / nullif(sum(predictions) filter (is_gold), 0) as micro_precision_gold_only,
    2 * sum(correct) / sum(support + predictions) filter (is_gold) as micro_f1_gold_only,
    macro_mean(fpr, is_gold) as mean_fpr,
    sum(abstained_rows) / sum(own_rows) as abstention_rate
from query_table(tallied) as scores
group by run_id, pass, slice;
