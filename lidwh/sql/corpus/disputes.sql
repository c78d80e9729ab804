-- The documents that one reader calls right and another wrong. One row per document and language.
-- uses: verdicts, settled()
create or replace view disputes as
select
    corpus,
    id,
    language,
    list(coalesce(reader, 'unnamed') order by reader) filter (verdicts.is_right) as said_right,
    list(coalesce(reader, 'unnamed') order by reader) filter (not verdicts.is_right) as said_wrong,
    settled(verdicts.is_right) as is_right,
    checksum
from verdicts
group by corpus, id, checksum, language
having said_right is not null and said_wrong is not null
order by corpus, language, id;
