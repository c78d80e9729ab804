-- The class that a model's label counts as on a dataset.
-- One row per (dataset_id, label_source, raw_label). predicted is null for an abstention.
--
-- exact          The code as it is.
-- macrolanguage  Its macrolanguage, if it has one. Gold labels are folded too.
-- aligned        The first of these that is a gold label of the dataset: the code, its
--                macrolanguage, its dominant member. The sample's own gold label plays no part,
--                so precision stays honest, and siblings such as hrv and srp never merge.
-- uses: gold_labels(), stored_runs, label_map
create or replace macro label_matches(matching := 'aligned') as table
with gold_languages as (
    select distinct dataset_id, gold as candidate from gold_labels(matching)
),

labels as (
    select *
    from (select distinct dataset_id, label_source as source from stored_runs)
    join label_map using (source)
),

candidates as (
    select
        dataset_id,
        source,
        raw_label,
        unnest([language, macrolanguage] || dominant_members) as candidate,
        generate_subscripts([language, macrolanguage] || dominant_members, 1) as preference
    from labels
),

aligned as (
    select dataset_id, source, raw_label, arg_min(candidate, preference) as aligned_language
    from candidates
    join gold_languages using (dataset_id, candidate)
    group by dataset_id, source, raw_label
)

select
    dataset_id,
    source as label_source,
    raw_label,
    case
        when language = 'zxx' and is_iso then null
        when matching = 'macrolanguage' then coalesce(macrolanguage, language)
        when matching = 'aligned' then coalesce(aligned_language, language)
        else language
    end as predicted,
    script as predicted_script
from labels
left join aligned using (dataset_id, source, raw_label);
