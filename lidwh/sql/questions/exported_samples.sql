-- One dataset's selected samples, in order. Their stored columns are added afterwards.
-- The languages are chosen as for a run, but scenario, which is about models, plays no part.
-- uses: stored_texts, stored_datasets, gold_labels(), requested_languages()
select
    dataset,
    sample_id,
    gold,
    coalesce(texts.script, labels.script) as script
from stored_texts as texts
join stored_datasets using (dataset_id)
left join gold_labels($matching) as labels using (dataset_id, gold_label)
where dataset_id = $dataset_id
    and ($max_length is null or n_chars <= $max_length)
    and ($min_support = 0 or gold <> 'zxx')
    and (
        $only_languages is null or gold in (
            select language
            from requested_languages($matching, $only_languages)
            where dataset_id = $dataset_id
        )
    )
qualify count(*) over (partition by gold) >= $min_support
order by sample_id;
