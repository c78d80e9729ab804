-- Step 3: each language's counts, and the ratios of those counts.
-- One row per (run_id, pass, slice, language), where language is a class.
-- gold_rows carry it in their gold label. Under loose sets its support can be smaller, and even 0.
-- A scored row is in own_rows, right_rows and abstained_rows of just one of its gold classes, so
-- that those add up to the run's. gold_sets lists the gold of those rows.
--
-- scenario, only_languages and min_support choose the languages. 'supported' keeps those that the
-- model can emit, 'shared' those that every selected model on the dataset can emit. A model that
-- lists no languages, such as an LLM, is taken to have them all.
-- Rows of the other languages, and non-language, count as false positives if other_rows.
-- uses: sides(), supported_languages(), requested_languages()
create or replace macro language_tallies(scored_runs, counted, s) as table
with cells as (
    select run_id, pass, slice, gold, predicted, sum(samples)::bigint as samples
    from query_table(counted)
    where gold is not null
    group by all
),

sided as materialized (from sides('cells', s['sets'])),

supported as materialized (from supported_languages(scored_runs)),

shared as (
    select dataset_id, pass, language
    from supported
    join (select dataset_id, pass, count(distinct run_id) as runs from supported group by all)
        using (dataset_id, pass)
    group by dataset_id, pass, language, runs
    having count(*) = runs
),

chosen as materialized (
    select
        run_id,
        pass,
        slice,
        language,
        case when run_id in (select run_id from supported) then supported.language is not null end
            as is_supported
    from (
        select run_id, pass, slice, language
        from sided
        where not (in_gold and language = 'zxx')
        group by all
        having sum(samples * in_gold::integer) >= s['min_support']
    )
    join (select run_id, pass, dataset_id from query_table(scored_runs)) using (run_id, pass)
    left join supported using (run_id, pass, dataset_id, language)
    where
        (
            s['only_languages'] is null or (dataset_id, pass, language) in (
                select (dataset_id, pass, language)
                from requested_languages(scored_runs, s['only_languages'], s['classes'])
            )
        )
        and case s['scenario']
            when 'all' then true
            when 'supported' then is_supported is not false
            when 'shared' then
                (dataset_id, pass) not in (select (dataset_id, pass) from supported)
                or (dataset_id, pass, language) in (select (dataset_id, pass, language) from shared)
            else error('The scenario must be all, supported or shared.')
        end
),

owners as (
    select run_id, pass, slice, gold, min(language) as owner
    from (from sided where in_gold and language <> 'zxx')
    semi join chosen using (run_id, pass, slice, language)
    group by all
),

sums as (
    select
        run_id,
        pass,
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
    left join owners using (run_id, pass, slice, gold)
    where s['other_rows'] or owner is not null
    group by run_id, pass, slice, language
    window run as (partition by run_id, pass, slice)
)

select
    sums.* exclude (all_rows, all_correct),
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
from sums
join chosen using (run_id, pass, slice, language);
