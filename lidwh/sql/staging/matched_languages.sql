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
-- uses: gold_classes(), runs, label_map
create or replace macro matched_languages(matching) as table
with golds as materialized (
    select distinct dataset_id, language as candidate from gold_classes(matching, 'language')
),

labels as materialized (
    select
        dataset_id,
        label_key,
        label_map.*,
        case when matching = 'macrolanguage' then coalesce(macrolanguage, language) else language end
            as folded,
        [folded] || case when matching <> 'exact' then stands_for else [] end || ['other']
            as candidates
    from (select distinct dataset_id, label_key from runs)
    join label_map on source = label_key
),

met as (
    select dataset_id, label_key, raw_label, tag, arg_min(candidate, preference) as gold_language
    from (
        select *, unnest(candidates) as candidate, generate_subscripts(candidates, 1) as preference
        from labels
    )
    join golds using (dataset_id, candidate)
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
