-- The lowest and the highest score of the run $run_id on a corpus.
-- uses: internal.stored_documents
select min(score) as lowest, max(score) as highest
from internal.stored_documents
where run_id = $run_id;
