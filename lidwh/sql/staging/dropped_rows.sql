-- One row per row that was left out of the current version of a built dataset.
-- source_row is the sample_id in the dataset that source names.
-- uses: internal.stored_dropped, datasets
create or replace view dropped_rows as
select datasets.dataset, stored.* exclude (dataset_id)
from internal.stored_dropped as stored
join datasets using (dataset_id);
