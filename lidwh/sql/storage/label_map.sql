-- What each raw label means. One row per (source, raw_label).
-- These files are a copy for the stock shell: lidwh maps the labels anew whenever it connects.
-- A label that the copy lacks would pass for an abstention, so it stops the query.
-- uses: stored_files(), labels_schema(), stored_datasets, run_records
create or replace view label_map as
with mapped as materialized (
    select * exclude (mapped_at)
    from read_parquet(
        stored_files('labels/*.parquet'), schema = labels_schema(), hive_partitioning = false
    )
    qualify row_number() over (partition by source, raw_label order by mapped_at desc) = 1
),

unmapped as (
    select label_source, unnest(gold_labels) from stored_datasets
    union
    select label_source, unnest(emitted_labels) from run_records
    except
    select source, raw_label from mapped
)

select *
from mapped
where (
    select case
        when count(*) = 0 then true
        else error('The labels are not up to date. Run it again, or run lidwh shell.')
    end
    from unmapped
);
