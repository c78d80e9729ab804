-- The language that each label of a model counts as on a dataset. Null for an abstention.
-- One row per (dataset_id, label_key, raw_label) and label in its set.
--
-- exact          The code as it is.
-- aligned        The first of these that is a gold label of the dataset: the code, its
--                macrolanguage, its dominant member, and fil for tgl or the reverse. The sample's
--                own gold label plays no part, so precision stays honest, and siblings such as hrv
--                and srp never merge.
-- macrolanguage  The same, after both sides are folded into their macrolanguages.
--
-- Where the gold has the label other, any language that it lacks counts as that.
-- gold_relation names a relation in the shape of gold_classes.
-- uses: stored_runs, stored_datasets, label_key(), label_map
create or replace macro matched_languages(gold_relation, matching) as table
with gold_languages as (
    select distinct dataset_id, language as candidate from query_table(gold_relation)
),

sources as (
    select distinct
        dataset_id, label_key(corrections, run_id, stored_runs.label_source) as label_key
    from stored_runs
    left join stored_datasets using (dataset_id)
),

labels as materialized (
    select
        dataset_id,
        label_key,
        label_map.*,
        coalesce(case when matching = 'macrolanguage' then macrolanguage end, language) as folded,
        [folded] || case when matching <> 'exact' then stands_for else [] end || ['other']
            as candidates
    from sources
    join label_map on source = label_key
),

met as (
    select dataset_id, label_key, raw_label, tag, arg_min(candidate, preference) as gold_language
    from (
        select *, unnest(candidates) as candidate, generate_subscripts(candidates, 1) as preference
        from labels
    )
    join gold_languages using (dataset_id, candidate)
    group by dataset_id, label_key, raw_label, tag
)

select
    dataset_id,
    label_key,
    raw_label,
    case
        when language is not null and not (language = 'zxx' and is_iso)
            then coalesce(gold_language, folded)
    end as language,
    script,
    variety,
    usual_script,
    tag
from labels
left join met using (dataset_id, label_key, raw_label, tag);
