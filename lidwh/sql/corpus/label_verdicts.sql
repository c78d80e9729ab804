-- Whether each of some documents is in its class, where a reader has said.
-- One row per (run_id, language, id, checksum). is_right is null where the readers cannot tell.
-- A verdict follows its text, since ids change when a shard is renamed or renumbered. A checksum
-- alone would match other texts in a large corpus, so the id, the size or the place must agree too.
-- A reader's verdict on that very class outranks one that named the true language, for which a
-- macrolanguage and its usual member are one. Next, the document's own outranks a copy's.
-- uses: verdicts, internal.corpus_labels, class_language(), settled()
create or replace macro label_verdicts(documents) as table
with matches as (
    select
        own.run_id,
        own.language,
        own.id,
        own.checksum,
        reader,
        verdicts.id = own.id as is_own,
        ends_with(verdicts.id, '/' || own.position) as has_its_place,
        verdicts.language = own.language as was_asked,
        true_language = labels.language or list_contains(same_as, true_language) as is_its_language,
        case when was_asked then verdicts.is_right else is_its_language is true end as said,
        judged_at
    from query_table(documents) as own
    join verdicts using (corpus, checksum)
    join (select distinct run_id, language, same_as from internal.corpus_labels) as labels
        on labels.run_id = own.run_id and labels.language = class_language(own.language)
    where (is_own or has_its_place or verdicts.bytes = own.bytes) and (
        was_asked
        or not is_its_language
        or (verdicts.language = labels.language and not verdicts.is_right)
        -- A verdict on a language in one script says nothing of it in another.
        or (is_its_language and (
            own.language = labels.language or class_language(verdicts.language) <> labels.language
            or verdicts.language = labels.language))
    )
    qualify row_number() over (
        partition by own.run_id, own.language, own.id, own.checksum, reader
        order by was_asked desc, is_own desc, has_its_place desc, judged_at desc, said
    ) = 1
)

select run_id, language, id, checksum, count(*) as readers, settled(said) as is_right
from matches
group by run_id, language, id, checksum;
