-- Precision, recall, F1 and false positive rate. One row per (run_id, slice, language).
-- An abstention is a miss, never a false positive. Non-language rows (zxx) play no part.
-- A language that was only predicted has support 0 and null recall; one that was never
-- predicted has null precision.
-- fpr divides by all rows of other languages. fpr_commonlid is the figure in CommonLID's
-- summaries, which divides by the false positives plus the right rows of other languages.
--
-- scenario, only_languages and min_support choose the languages. 'supported' keeps those that the
-- model can emit, 'shared' those that every selected model on the dataset can emit. A model that
-- lists no languages, such as an LLM, is taken to have them all.
-- Rows of the other languages still count as false positives, unless other_rows is false.
-- uses: all_cells(), run_languages(), requested_languages(), runs, language_names
create or replace macro language_scores(
    matching := 'aligned', only_runs := null, max_length := null,
    scenario := 'all', only_languages := null, min_support := 0, other_rows := true,
    slice_by := null
) as table
with cells as materialized (
    select * from all_cells(matching, only_runs, max_length, slice_by) where gold <> 'zxx'
),

-- Each cell counts once for its gold language, and once for its predicted one.
sides as (
    select run_id, model, dataset, slice, gold, gold as language, samples as support,
        0 as predictions, samples * correct::integer as correct,
        samples * (predicted is null)::integer as abstentions
    from cells
    union all
    select run_id, model, dataset, slice, gold, predicted, 0, samples, 0, 0
    from cells
    where predicted is not null
),

emitted as materialized (
    select run_id, dataset_id, language from run_languages(matching, only_runs)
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

chosen as (
    select
        run_id,
        slice,
        language,
        case when run_id in (select run_id from emitted) then emitted.language is not null end
            as is_supported
    from (
        select run_id, slice, language, sum(support) as support
        from sides
        group by run_id, slice, language
    )
    join (select run_id, dataset_id from runs) using (run_id)
    left join emitted using (run_id, dataset_id, language)
    where
        support >= min_support
        and (
            only_languages is null or (dataset_id, language) in (
                select (dataset_id, language) from requested_languages(matching, only_languages)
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

tallies as (
    select
        run_id,
        model,
        dataset,
        slice,
        language,
        sum(support)::bigint as support,
        sum(predictions)::bigint as predictions,
        sum(correct)::bigint as correct,
        sum(abstentions)::bigint as abstentions,
        sum(sum(support)) over run as all_rows,
        sum(sum(correct)) over run as all_correct
    from sides
    where other_rows or (run_id, slice, gold) in (select (run_id, slice, language) from chosen)
    group by run_id, model, dataset, slice, language
    window run as (partition by run_id, slice)
)

select
    run_id,
    model,
    dataset,
    slice,
    language,
    name,
    support,
    predictions,
    correct,
    abstentions,
    correct / nullif(predictions, 0) as precision,
    correct / nullif(support, 0) as recall,
    2 * correct / (support + predictions) as f1,
    (predictions - correct) / nullif(all_rows - support, 0) as fpr,
    coalesce(
        (predictions - correct) / nullif(predictions - correct + all_correct - correct, 0),
        case when predictions > 0 then 0 end
    ) as fpr_commonlid,
    is_supported
from tallies
join chosen using (run_id, slice, language)
left join language_names using (language);

create or replace view language_scores as
select * exclude (slice) from language_scores();
