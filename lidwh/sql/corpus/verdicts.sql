-- The verdicts that stand. One row per document and the language that its reader was asked about.
-- uses: internal.stored_verdicts
create or replace view verdicts as
select *
from internal.stored_verdicts
qualify judged_at = max(judged_at) over (partition by corpus, id, checksum, language);
