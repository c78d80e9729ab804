-- The class, or set of classes, that a model's label counts as. Null for an abstention.
-- One row per (dataset_id, label_key, raw_label, text_script). text_script is null, for a text
-- whose script is unknown. A label that takes_script also has a row for each script of the dataset.
-- uses: matched_languages(), gold_classes(), class_detail(), matched_detail(), as_set()
create or replace macro label_matches(matching := 'aligned', classes := 'auto') as table
with golds as materialized (
    select distinct dataset_id, scored_by, language, detail from gold_classes(matching, classes)
),

scripts as (
    select dataset_id, list(distinct detail[2:]) || ['Hani', 'Hang'] as scripts
    from golds
    where detail <> ''
    group by dataset_id
),

parts as (
    select
        matched.*,
        scored_by,
        details,
        coalesce(bool_or(scored_by = 'script' and script is null and details <> ['']) over (
            partition by dataset_id, label_key, raw_label
        ), false) as takes_script
    from matched_languages('golds', matching) as matched
    left join (select distinct dataset_id, scored_by from golds) using (dataset_id)
    left join (
        select dataset_id, language, list(detail) as details
        from golds
        group by dataset_id, language
    ) using (dataset_id, language)
),

spread as (
    select *, unnest([null] || case when takes_script then list_distinct(scripts) else [] end)
        as text_script
    from parts
    left join scripts using (dataset_id)
),

detailed as (
    select
        *,
        case
            when language = 'other' then null
            when details is null then class_detail(scored_by, script, variety)
            else class_detail(
                scored_by,
                coalesce(script, text_script, case when len(details) > 1 then usual_script end),
                variety
            )
        end as own_detail
    from spread
)

select
    dataset_id,
    label_key,
    raw_label,
    text_script,
    takes_script,
    as_set(list(language || matched_detail(own_detail, details, matching))) as predicted,
    as_set(list(language)) as languages,
    min(script) as predicted_script
from detailed
group by dataset_id, label_key, raw_label, text_script, takes_script;
