-- One dataset's selected samples, in order. Their stored columns are added afterwards.
-- The languages are chosen as for a run, but scenario, which is about models, plays no part.
-- uses: stored_texts, stored_datasets, with_gold(), gold_labels(), requested_languages()
with texts as not materialized (
    select dataset_id, sample_id, gold_label, script
    from stored_texts
    where dataset_id = $dataset_id and ($max_length is null or n_chars <= $max_length)
),

labelled as materialized (from with_gold('texts', $matching, $classes)),

parts as (
    select gold, unnest(string_split(gold, ',')) as language, count(*) as samples
    from labelled
    where gold <> 'zxx' or $min_support = 0
    group by gold
),

chosen as (
    select gold
    from parts
    where $only_languages is null or language in (
        select language
        from requested_languages($matching, $only_languages, $classes)
        where dataset_id = $dataset_id
    )
    qualify sum(samples) over (partition by language) >= $min_support
)

select dataset, sample_id, labelled.gold, coalesce(labelled.script, labels.script) as script
from labelled
join stored_datasets using (dataset_id)
left join gold_labels() as labels using (dataset_id, gold_label)
where labelled.gold in (from chosen) or ($only_languages is null and $min_support = 0)
order by sample_id;
