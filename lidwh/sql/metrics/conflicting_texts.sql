-- Equal texts with different gold labels, on which no model can be always right.
-- One row per (dataset_id, text), with the first sample that has the text.
-- uses: stored_texts, gold_labels()
create or replace macro conflicting_texts(matching := 'aligned', max_length := null) as table
with labelled as (
    select dataset_id, key, gold, count(*) as samples, min(sample_id) as sample_id
    from (
        select dataset_id, sample_id, gold_label, md5_number(nfc_normalize(text)) as key
        from stored_texts
        where text is not null and (max_length is null or n_chars <= max_length)
    )
    join gold_labels(matching) using (dataset_id, gold_label)
    where gold is not null
    group by dataset_id, key, gold
    qualify count(*) over (partition by dataset_id, key) > 1
)

select
    dataset_id,
    min(sample_id) as sample_id,
    list_sort(list(gold)) as languages,
    sum(samples)::bigint as samples
from labelled
group by dataset_id, key;
