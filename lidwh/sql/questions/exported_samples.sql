-- One dataset's selected samples, in order. Their stored columns are added afterwards.
-- The languages are chosen as for a run, but scenario, which is about models, plays no part.
-- script is the stated one: read back as stated, the written one would change the classes.
-- uses: gold_scorings(), sample_classes(), requested_languages(), internal.stored_texts
-- uses: internal.gold_labels
with scored as materialized (
    from gold_scorings($matching, $classes) where dataset_id = $dataset_id
),

labelled as materialized (
    from sample_classes($matching, $max_length, $classes) where dataset_id = $dataset_id
),

parts as (
    select gold, unnest(string_split(gold, ',')) as language, count(*) as samples
    from labelled
    where gold <> 'zxx' or $min_support = 0
    group by gold
),

chosen as (
    select gold
    from parts
    where $only_languages is null
        or language
            in (select language from requested_languages('scored', $only_languages, $classes))
    qualify sum(samples) over (partition by language) >= $min_support
)

select dataset, sample_id, labelled.gold, coalesce(texts.script, labels.script) as script
from labelled
join scored using (dataset_id)
join internal.stored_texts as texts using (dataset_id, sample_id)
left join internal.gold_labels as labels using (dataset_id, gold_label)
where labelled.gold in (from chosen) or ($only_languages is null and $min_support = 0)
order by sample_id;
