-- The gold labels, with sets taken apart.
-- One row per (dataset_id, gold_label, script_cell) and label in the set.
-- script is what the script column says, or else the label.
-- class_script is null for a language of which no row states a script. Otherwise every row has
-- one, so that beside sr-Latn a plain sr is Cyrillic, and eng and eng_Latn are one class.
-- has_scripts and has_varieties say whether the gold tells those of the label's language apart.
-- A dataset of one language would make every model that names it perfect, so its default_classes
-- are the finer ones that it has.
-- uses: stored_gold, label_map
create or replace view gold_parts as
with parts as (
    select
        dataset_id,
        gold_label,
        gold.script as script_cell,
        gold.samples,
        labels.* exclude (source, raw_label, script),
        labels.script as label_script,
        coalesce(cells.script, labels.script) as script,
        coalesce(labels.language not in ('zxx', 'other'), false) as is_language
    from stored_gold as gold
    join label_map as labels
        on labels.source = gold.label_key
        and labels.raw_label = gold_label
    left join label_map as cells on cells.source = 'script column' and cells.raw_label = gold.script
),

scripted as (
    select
        *,
        case
            when is_language and count(script) over siblings > 0
                then coalesce(script, usual_script, min(script) over siblings)
        end as class_script
    from parts
    window siblings as (partition by dataset_id, language)
),

told as (
    select
        *,
        coalesce(min(class_script) over siblings < max(class_script) over siblings, false)
            as has_scripts,
        min(coalesce(variety, '')) over siblings < max(coalesce(variety, '')) over siblings
            as has_varieties,
        case when is_language then language end as real_language
    from scripted
    window siblings as (partition by dataset_id, language)
)

select
    * exclude (real_language),
    case
        when min(real_language) over whole < max(real_language) over whole then 'language'
        when bool_or(has_varieties) over whole then 'variety'
        when bool_or(has_scripts) over whole then 'script'
        else 'language'
    end as default_classes
from told
window whole as (partition by dataset_id);
