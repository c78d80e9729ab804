-- Equal texts with different gold labels, on which no model can be always right.
-- One row per (dataset_id, text), with the first sample that has the text.
-- uses: internal.stored_texts, sample_classes(), nfc()
create or replace macro conflicting_texts(
    matching := 'aligned', max_length := null, classes := 'auto'
) as table
with keyed as not materialized (
    select dataset_id, sample_id, md5_number(nfc(text)) as key
    from internal.stored_texts
    where text is not null
),

labelled as (
    select dataset_id, key, gold, count(*) as samples, min(sample_id) as sample_id
    from keyed
    join sample_classes(matching, max_length, classes) using (dataset_id, sample_id)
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
