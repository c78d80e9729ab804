-- Whether a judged document is in each language that a run can answer, where that is known.
-- One row per (run_id, language, id, checksum).
-- A verdict follows its text, since ids change when a shard is renamed or renumbered. A checksum
-- alone would match other texts in a large corpus, so the id, the size or the place must agree too.
-- A verdict on that very language outranks one that named the true language, for which a
-- macrolanguage and its usual member are one. Next, the document's own outranks a copy's.
-- uses: verdicts, internal.corpus_labels
create or replace macro label_verdicts(documents) as table
with matches as (
    select
        own.run_id,
        own.language,
        own.id,
        own.checksum,
        verdicts.id as verdict_id,
        verdicts.id = own.id as is_own,
        ends_with(verdicts.id, '/' || own.position) as has_its_place,
        verdicts.language = own.language as was_asked,
        case
            when was_asked then verdicts.is_right
            else true_language = own.language or list_contains(same_as, true_language)
        end as is_right,
        judged_at
    from query_table(documents) as own
    join verdicts using (corpus, checksum)
    join (select distinct run_id, language, same_as from internal.corpus_labels) as labels
        on labels.run_id = own.run_id and labels.language = own.language
    where (is_own or has_its_place or verdicts.bytes = own.bytes)
        and (was_asked or true_language is not null)
)

select
    run_id,
    language,
    id,
    checksum,
    verdict_id,
    is_right,
    bool_or(is_own) over document as is_own
from matches
window document as (partition by run_id, language, id, checksum)
qualify row_number() over (
    document order by was_asked desc, matches.is_own desc, has_its_place desc, judged_at desc,
        is_right
) = 1;
