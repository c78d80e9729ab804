-- Whether a judged document is in each language that a current run can answer, where that is known.
-- One row per (run_id, language, id, checksum). A verdict on that very language outranks one that
-- named the true language, for which a macrolanguage and its usual member are one.
-- uses: verdicts, corpus_labels
create or replace macro label_verdicts(documents) as table
select
    own.run_id,
    own.language,
    own.id,
    own.checksum,
    first(
        case
            when verdicts.language = own.language then is_right
            else true_language = own.language or list_contains(same_as, true_language)
        end
        order by verdicts.language = own.language desc, judged_at desc
    ) as is_right
from query_table(documents) as own
join verdicts using (corpus, id, checksum)
join (select distinct run_id, language, same_as from corpus_labels) as labels
    on labels.run_id = own.run_id and labels.language = own.language
where verdicts.language = own.language or true_language is not null
group by all;
