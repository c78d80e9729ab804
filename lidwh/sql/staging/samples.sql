-- One row per (dataset, sample_id), in the current version of each dataset.
-- The source's other columns follow, as text. They are null for datasets that lack them.
-- uses: internal.every_sample, datasets
create or replace view samples as
select datasets.dataset, stored.* exclude (dataset_id)
from internal.every_sample as stored
join datasets using (dataset_id);
