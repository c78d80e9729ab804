-- A text in Unicode's NFC. That is slow, and never changes plain Latin and Cyrillic letters.
-- DuckDB's own function would end the text at its first NUL.
create or replace macro nfc(text) as
case
    when regexp_matches(text, '[^\x00-\x{2FF}\x{400}-\x{482}\x{48A}-\x{4FF}\x{2010}-\x{2027}]')
        then replace(nfc_normalize(replace(text, chr(0), chr(65535))), chr(65535), chr(0))
    else text
end;

-- Equal for texts that differ only in Unicode normalisation or in white space.
-- The pattern leaves single spaces alone, which makes it several times faster than \s+.
create or replace macro text_key(text) as
md5_number(trim(regexp_replace(nfc(text), '[\s\p{Z}]{2,}|[^\P{Z} ]|[\t\n\f\r]', ' ', 'g')));
