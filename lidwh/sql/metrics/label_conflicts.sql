-- conflicting_texts with each text, in the current datasets. One row per (dataset, text).
-- uses: conflicting_texts(), internal.stored_texts, datasets
create or replace view label_conflicts as
select dataset, languages, conflicts.samples, text
from internal.stored_texts
join conflicting_texts() as conflicts using (dataset_id, sample_id)
join datasets using (dataset_id);
