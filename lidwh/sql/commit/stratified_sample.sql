-- A seeded sample of $size rows: one row of every language first, then in proportion to size.
-- The labels of the version $drawn_by choose the rows, and gold is their language in $dataset_id.
-- md5, unlike hash(), gives the same order in every version of DuckDB.
-- uses: stored_texts, gold_labels()
with labelled as not materialized (
    select dataset_id, sample_id, gold
    from stored_texts
    left join gold_labels() using (dataset_id, gold_label)
),

drawn as (
    select sample_id
    from (
        select sample_id, gold, md5_number(concat($seed, ':', sample_id)) as draw
        from labelled
        where dataset_id = $drawn_by
    )
    order by
        (row_number() over (partition by gold order by draw) - 1)
        / count(*) over (partition by gold),
        draw
    limit $size
)

select sample_id, gold
from labelled
semi join drawn using (sample_id)
where dataset_id = $dataset_id
order by sample_id;
