-- How the raw labels of a relation were read. It has the columns dataset, side, model, raw_label,
-- source and samples. read_as is the label by itself, before any matching.
-- uses: internal.label_map, as_set()
create or replace macro read_labels(relation) as table
select
    dataset,
    side,
    model,
    raw_label,
    as_set(list(tag)) as read_as,
    as_set(list(language)) as language,
    as_set(list(script)) as script,
    as_set(list(variety)) as variety,
    string_agg(name, ', ' order by tag) as name,
    samples,
    case
        when bool_or(is_corrected) then 'corrected'
        when bool_or(not is_iso and language <> 'other') then 'unknown'
    end as status
from query_table(relation)
join internal.label_map using (source, raw_label)
group by dataset, side, model, raw_label, samples
order by dataset, side, model, samples desc, raw_label;
