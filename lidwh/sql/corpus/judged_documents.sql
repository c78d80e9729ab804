-- Those of some documents that have been drawn or judged, with their copies.
-- uses: verdicts, internal.stored_draws
create or replace macro judged_documents(documents) as table
select
    corpus, run_id, language, coalesce(slice, '') as slice, is_kept,
    content, position, id, checksum, bytes
from query_table(documents)
semi join (
    select corpus, checksum from verdicts union select corpus, checksum from internal.stored_draws
) using (corpus, checksum);
