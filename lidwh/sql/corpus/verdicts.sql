-- The verdicts that stand. One row per document, language that was asked about, and reader.
-- uses: internal.stored_verdicts
create or replace view verdicts as
select *
from internal.stored_verdicts
qualify judged_at = max(judged_at) over (partition by corpus, id, checksum, language, reader)
    and verdict <> '';
