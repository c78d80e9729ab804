-- The rows that share their text with another row of their edition.
-- A label is_vague if the same text also carries one of its members, as zho does beside cmn.
create table equal_texts as
with keyed as materialized (
    select
        row_id,
        source,
        source_row,
        gold,
        coalesce(joint_labels.label, kept.label) as label,
        macrolanguage,
        xor(text_key(text), md5_number(edition)) as key
    from kept
    left join joint_labels using (row_id)
),

repeated as materialized (
    select *
    from keyed
    semi join (select key from keyed group by key having count(*) > 1) using (key)
)

select repeated.*, members.key is not null as is_vague
from repeated
left join (select distinct key, macrolanguage from repeated) as members
    on repeated.key = members.key and repeated.gold = members.macrolanguage;
