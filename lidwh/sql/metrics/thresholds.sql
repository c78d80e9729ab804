-- The score threshold at which each of a model's labels reaches a target precision.
-- One row per label that counts as a gold language, and per gold language that has no label.
-- run is a run's id or a model's name, with dataset where that has several.
-- Half of the groups choose the threshold, and the other half judge it and give the figures.
-- The threshold is the lowest at which the lower bound of precision (Wilson, one-sided 95%) meets
-- the target. Choosing by precision itself would miss the target on new rows half of the time.
-- Weighted sums are rounded, since their last digits depend on the order in which threads finish.
-- uses: named_run(), scorings(), selected_predictions(), selection(), internal.sample_groups
-- uses: language_weights(), counts(), language_tallies(), require_gold(), internal.answer_classes
-- uses: between_scores(), as_set(), class_name(), wilson_bound()
create or replace macro thresholds(
    run, target := 0.95, matching := 'aligned', shares := null, max_length := null,
    scenario := 'all', only_languages := null, min_support := 0, other_rows := true,
    classes := 'auto', sets := 'loose', dataset := null
) as table
with the_run as materialized (select [named_run(run, dataset)] as ids),

scored as materialized (from scorings((select ids from the_run), matching, classes)),

raw_rows as materialized (
    select run_id, gold, raw_label, score, correct, chooses, 1 as samples
    from selected_predictions((select ids from the_run), selection(
        matching, max_length, scenario, only_languages, min_support, other_rows, classes, sets
    ))
    join internal.sample_groups using (dataset_id, sample_id)
),

rows as materialized (
    from raw_rows join language_weights('scored', 'raw_rows', shares, classes) using (run_id, gold)
),

counted as not materialized (from counts('scored', max_length)),

languages as (
    select language
    from language_tallies('scored', 'counted', selection(
        matching, max_length, scenario, only_languages, min_support, other_rows, classes, sets
    ))
    where is_gold
),

meanings as (
    select distinct raw_label, unnest(string_split(predicted, ',')) as language
    from scored
    join internal.answer_classes using (label_key, scoring)
),

labels as (
    select raw_label, as_set(list(language)) as language
    from languages
    left join meanings using (language)
    group by raw_label, case when raw_label is null then language end
),

own_rows as (
    select
        language,
        sum(samples)::bigint as support,
        sum(samples) filter (chooses) as choosing_rows,
        sum(samples) filter (not chooses) as judging_rows
    from (
        select distinct language, gold, chooses, samples
        from (select language, unnest(string_split(language, ',')) as one from labels)
        join (
            select gold, unnest(string_split(gold, ',')) as one, chooses, count(*) as samples
            from rows
            group by gold, chooses
        ) using (one)
    )
    group by language
),

steps as (
    select
        raw_label,
        score,
        sum(sum(weight * correct::integer)) over from_the_top
        / sum(sum(weight)) over from_the_top as p,
        -- The effective number of rows, which unequal weights reduce.
        (sum(sum(weight)) over from_the_top) ^ 2 / sum(sum(weight ^ 2)) over from_the_top as n,
        sum(count(*)) over from_the_top as kept
    from rows
    where chooses and score is not null and weight > 0
    group by raw_label, score
    window from_the_top as (partition by raw_label order by score desc)
),

chosen as materialized (
    select
        raw_label,
        min(score) filter (round(wilson_bound(p, n, -1.645), 9) >= target) as lowest_score,
        round(arg_min(p, score), 9) as overall_precision,
        max(kept) as answers
    from steps
    group by raw_label
),

marked as not materialized (
    select rows.*, score >= lowest_score as passes from rows left join chosen using (raw_label)
),

judged as (
    select
        raw_label,
        max(score) filter (not passes) as next_score,
        bool_or(correct) as is_ever_right,
        count(*) filter (passes and not chooses) as judged_rows,
        count(*) filter (correct and not chooses) as right_before,
        count(*) filter (correct and passes and not chooses) as right_after,
        round(
            sum(weight * correct::integer) filter (not chooses)
            / nullif(sum(weight) filter (not chooses), 0), 9
        ) as precision_before,
        round(
            sum(weight * correct::integer) filter (passes and not chooses)
            / nullif(sum(weight) filter (passes and not chooses), 0), 9
        ) as precision
    from marked
    group by raw_label
),

contaminants as (
    select
        raw_label,
        array_to_string(list(gold || ' ' || samples order by round(weight, 12) desc, gold)[:3],
            ', ')
            as contaminants
    from (
        select raw_label, gold, count(*) as samples, sum(weight) as weight
        from marked
        where not chooses and not correct and passes is not false and weight > 0
        group by raw_label, gold
    )
    group by raw_label
),

-- With fewer rows than this, not even a perfect model could show the target.
enough as (select 1.645 ^ 2 * target / (1 - target) as enough_rows)

select
    language,
    class_name(labels.language) as name,
    raw_label,
    support,
    case
        when precision >= target then 'reached'
        when precision < target then 'missed'
        when lowest_score is not null then 'too few rows'
        when answers >= enough_rows and overall_precision < target then 'unreachable'
        when choosing_rows >= enough_rows and is_ever_right is not true then 'unreachable'
        else 'too few rows'
    end as status,
    case when lowest_score is not null then between_scores(next_score, lowest_score) end
        as threshold,
    precision,
    case when threshold is not null then right_after / judging_rows end as recall,
    precision_before,
    coalesce(right_before, 0) / judging_rows as recall_before,
    recall_before - recall as recall_lost,
    coalesce(judged_rows, 0) as judged_rows,
    contaminants
from labels
join own_rows using (language)
cross join enough
left join chosen using (raw_label)
left join judged using (raw_label)
left join contaminants using (raw_label)
where require_gold('scored', only_languages, classes)
order by language, raw_label;
