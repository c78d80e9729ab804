-- For each sample of $wanted, a sample of $donor that has the same text.
-- The nth copy of a text is paired with the nth, since an import may answer copies differently.
-- uses: internal.stored_texts
insert into same_texts
with wanted as materialized (
    select sample_id, key, row_number() over (partition by key order by sample_id) as copy
    from (
        select sample_id, md5_number(text) as key
        from internal.stored_texts
        where dataset_id = $wanted and text is not null
    )
),

donor as materialized (
    select sample_id, key, row_number() over (partition by key order by sample_id) as copy
    from (
        select sample_id, md5_number(text) as key
        from internal.stored_texts
        where dataset_id = $donor
    )
    semi join wanted using (key)
)

select $donor, wanted.sample_id, coalesce(same_copy.sample_id, first_copy.sample_id)
from wanted
join (from donor where copy = 1) as first_copy using (key)
left join donor as same_copy on same_copy.key = wanted.key and same_copy.copy = wanted.copy;
