-- One row per dataset. duplicates counts every copy of a text but the first.
-- A text is conflicting if it carries more than one gold language.
-- uses: internal.stored_texts, datasets, internal.gold_labels, text_key()
create or replace view dataset_duplicates as
with texts as (
    select dataset, count(*) as copies, min(gold) <> max(gold) as is_conflicting
    from (
        select dataset_id, gold_label, text_key(text) as key
        from internal.stored_texts
        where text is not null
    )
    join datasets using (dataset_id)
    left join internal.gold_labels using (dataset_id, gold_label)
    group by dataset, key
)

select
    dataset,
    sum(copies)::bigint as samples,
    count(*) as distinct_texts,
    sum(copies - 1)::bigint as duplicates,
    count(*) filter (is_conflicting) as conflicting_texts,
    coalesce(sum(copies) filter (is_conflicting), 0)::bigint as conflicting_samples
from texts
group by dataset;
