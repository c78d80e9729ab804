-- The stored counts, in the shape of counted_rows. They are tiny, and know only a length's bucket.
-- uses: stored_counts
create or replace view bucket_counts as
select
    *,
    null::integer as n_chars,
    null::varchar as script,
    null::varchar as beginning,
    {'_whole': ''} as sample
from stored_counts;
