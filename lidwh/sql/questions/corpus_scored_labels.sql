-- The labels of the run $run_id that ever have a score.
-- uses: internal.stored_documents
select distinct raw_label
from internal.stored_documents
where run_id = $run_id and score is not null;
