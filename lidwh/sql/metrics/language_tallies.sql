-- The counts behind every score. One row per (run_id, slice, language), where language is a class.
-- gold_rows carry it in their gold label. Under loose sets its support can be smaller, and even 0.
-- A scored row is in own_rows, right_rows and abstained_rows of just one of its gold classes, so
-- that those add up to the run's. gold_sets lists the gold of those rows.
--
-- scenario, only_languages and min_support choose the languages. 'supported' keeps those that the
-- model can emit, 'shared' those that every selected model on the dataset can emit. A model that
-- lists no languages, such as an LLM, is taken to have them all.
-- Rows of the other languages, and non-language, count as false positives if other_rows.
-- uses: all_cells(), sides(), run_languages(), requested_languages(), stored_runs
create or replace macro language_tallies(
    matching, only_runs, max_length, scenario, only_languages, min_support, other_rows,
    classes, sets, slice_by
) as table
with cells as (from all_cells(matching, only_runs, max_length, classes, slice_by)),

sided as materialized (from sides('cells', sets)),

emitted as materialized (
    select run_id, dataset_id, language from run_languages(matching, only_runs, classes)
),

shared as (
    select dataset_id, language
    from emitted
    join (
        select dataset_id, count(distinct run_id) as models from emitted group by dataset_id
    ) using (dataset_id)
    group by dataset_id, language, models
    having count(*) = models
),

chosen as materialized (
    select
        run_id,
        slice,
        language,
        case when run_id in (select run_id from emitted) then emitted.language is not null end
            as is_supported
    from (
        select run_id, slice, language, sum(samples * in_gold::integer) as gold_rows
        from sided
        where not (in_gold and language = 'zxx')
        group by run_id, slice, language
    )
    join (select run_id, dataset_id from stored_runs) using (run_id)
    left join emitted using (run_id, dataset_id, language)
    where
        gold_rows >= min_support
        and (
            only_languages is null or (dataset_id, language) in (
                select (dataset_id, language)
                from requested_languages(matching, only_languages, classes)
            )
        )
        and case
            when scenario = 'all' then true
            when scenario = 'supported' then is_supported is not false
            when scenario = 'shared' then
                (dataset_id, language) in (select (dataset_id, language) from shared)
                or dataset_id not in (select dataset_id from emitted)
            else error('The scenario must be all, supported or shared.')
        end
),

owners as (
    select run_id, slice, gold, min(language) as owner
    from (from sided where in_gold and language <> 'zxx')
    semi join chosen using (run_id, slice, language)
    group by run_id, slice, gold
),

tallies as (
    select
        run_id,
        slice,
        language,
        sum(samples * (in_gold and language <> 'zxx')::integer)::bigint as gold_rows,
        sum(samples * support)::bigint as support,
        sum(samples * predictions)::bigint as predictions,
        sum(samples * correct)::bigint as correct,
        sum(samples * support * (predicted is null)::integer)::bigint as abstentions,
        list(distinct gold) filter (language = owner) as gold_sets,
        sum(samples) filter (language = owner) as own_rows,
        sum(samples * is_right::integer) filter (language = owner) as right_rows,
        sum(samples * (predicted is null)::integer) filter (language = owner) as abstained_rows,
        sum(sum(samples) filter (language = split_part(gold, ',', 1))) over run as all_rows,
        sum(sum(samples * correct)) over run as all_correct
    from sided
    left join owners using (run_id, slice, gold)
    where other_rows or owner is not null
    group by run_id, slice, language
    window run as (partition by run_id, slice)
)

select
    tallies.* exclude (all_rows, all_correct),
    gold_rows > 0 as is_gold,
    is_supported,
    correct / nullif(predictions, 0) as precision,
    correct / nullif(support, 0) as recall,
    2 * correct / nullif(support + predictions, 0) as f1,
    (predictions - correct) / nullif(all_rows - gold_rows, 0) as fpr,
    coalesce(
        (predictions - correct) / nullif(predictions - correct + all_correct - correct, 0),
        case when predictions > 0 then 0 end
    ) as fpr_commonlid
from tallies
join chosen using (run_id, slice, language);
