-- One row per dataset. duplicates counts every copy of a text but the first.
-- A text is conflicting if it carries more than one gold language.
create or replace view dataset_duplicates as
with texts as (
    select dataset, count(*) as copies, min(gold) <> max(gold) as is_conflicting
    from samples
    where text is not null
    group by dataset, text_key(text)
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
