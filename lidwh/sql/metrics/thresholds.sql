-- The score threshold at which each language reaches a target precision. One row per gold language.
-- Half of the rows choose it, and the other half judge it: precision and recall come from those.
-- The split is by text, so copies of a text stay together.
-- The threshold is the lowest at which the lower bound of precision (Wilson, one-sided 95%) meets
-- the target. Choosing by precision itself would miss the target on new rows half of the time.
-- uses: selected_predictions(), language_weights(), stored_texts, language_names
create or replace macro thresholds(
    run, target := 0.95, matching := 'aligned', shares := null, max_length := null,
    scenario := 'all', only_languages := null, min_support := 0, other_rows := true
) as table
with halves as (
    select dataset_id, sample_id, md5(coalesce(text, sample_id::varchar)) < '8' as chooses
    from stored_texts
),

rows as materialized (
    select gold, gold_selected, predicted, score, correct, weight, chooses
    from selected_predictions(
        matching, [run], max_length, scenario, only_languages, min_support, other_rows
    )
    join halves using (dataset_id, sample_id)
    join language_weights(
        shares, matching, [run], max_length, scenario, only_languages, min_support, other_rows
    ) using (run_id, gold)
),

steps as (
    select
        predicted as language,
        score,
        sum(sum(weight * correct::integer)) over from_the_top
        / sum(sum(weight)) over from_the_top as p,
        -- The effective number of rows, which unequal weights reduce.
        (sum(sum(weight)) over from_the_top) ^ 2 / sum(sum(weight ^ 2)) over from_the_top as n
    from rows
    where chooses and predicted is not null and score is not null and weight > 0
    group by predicted, score
    window from_the_top as (partition by predicted order by score desc)
),

chosen as (
    select language, min(score) as threshold
    from (select *, 1.645 ^ 2 as z2 from steps)
    where (p + z2 / (2 * n) - sqrt(z2 * (greatest(p * (1 - p), 0) + z2 / (4 * n)) / n))
        / (1 + z2 / n) >= target
    group by language
),

own_rows as (
    select
        gold as language,
        count(*) as support,
        -- With fewer rows than this, not even a perfect model could show the target.
        count(*) filter (chooses) < 1.645 ^ 2 * target / (1 - target) as is_small,
        avg(correct::integer) filter (not chooses) as recall_before,
        avg(coalesce(correct and score >= threshold, false)::integer) filter (not chooses) as recall
    from rows
    left join chosen on language = gold
    where gold_selected and gold <> 'zxx'
    group by gold
),

kept as materialized (
    select predicted as language, gold, weight, correct, score >= threshold as passes
    from rows
    left join chosen on language = predicted
    where not chooses and predicted is not null
),

judged as (
    select
        language,
        count(*) filter (passes) as judged_rows,
        sum(weight * correct::integer) / nullif(sum(weight), 0) as precision_before,
        sum(weight * correct::integer) filter (passes)
        / nullif(sum(weight) filter (passes), 0) as precision
    from kept
    group by language
),

contaminants as (
    select
        language,
        array_to_string(list(gold || ' ' || samples order by round(weight, 12) desc, gold)[:3], ', ')
            as contaminants
    from (
        select language, gold, count(*) as samples, sum(weight) as weight
        from kept
        where not correct and passes is not false and weight > 0
        group by language, gold
    )
    group by language
)

select
    language,
    name,
    support,
    case
        when threshold is null and not is_small then 'unreachable'
        when precision is null then 'too few rows'
        when precision < target then 'missed'
        else 'reached'
    end as status,
    threshold,
    precision,
    case when threshold is not null then recall end as recall,
    precision_before,
    recall_before,
    case when threshold is not null then recall_before - own_rows.recall end as recall_lost,
    coalesce(judged_rows, 0) as judged_rows,
    contaminants
from own_rows
left join chosen using (language)
left join judged using (language)
left join contaminants using (language)
left join language_names using (language)
order by language;
