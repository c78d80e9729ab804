-- A seeded sample of $size rows: one row of every language first, then in proportion to size.
-- md5, unlike hash(), gives the same order in every version of DuckDB.
-- uses: internal.stored_texts, internal.gold_labels
with shuffled as (
    select sample_id, gold, md5_number(concat($seed, ':', sample_id)) as draw
    from internal.stored_texts
    left join internal.gold_labels using (dataset_id, gold_label)
    where dataset_id = $dataset_id
)

select sample_id, gold
from shuffled
order by
    (row_number() over (partition by gold order by draw) - 1) / count(*) over (partition by gold),
    draw
limit $size;
