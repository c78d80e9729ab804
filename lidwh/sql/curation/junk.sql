-- Rows that are not language, judged by what is left of them after stripping.
-- Rows labelled zxx are meant to be non-language, and stay.
with judged as (
    select
        row_id,
        case
            -- What is left of a row that was mostly fragments must be a sentence of its own.
            when 2 * length(text) < length(unstripped) and weighted_letters < 30 then most_of
            when letters < $min_letter_share * (letters + digits + symbols)
                then case when digits > symbols then 'digits' else 'symbols' end
            when weighted_letters < $min_letters then 'too_few_letters'
            when letters >= 5 and repeated_letters > 0.6 * letters then 'repetition'
            when regexp_matches(text, code_statement()) then 'code'
            when not regexp_matches(text, code_sign()) then null
            when len(regexp_extract_all(text, code_sign()))
                >= greatest(2, weighted_letters / 25) then 'code'
        end as reason
    from kept
    where gold <> 'zxx'
)

select row_id, reason, null as detail
from judged
where reason is not null;
