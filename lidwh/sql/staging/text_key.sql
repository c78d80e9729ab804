-- Equal for texts that differ only in Unicode normalisation or in white space.
-- The pattern leaves single spaces alone, which makes it several times faster than \s+.
create or replace macro text_key(text) as
md5_number(
    trim(regexp_replace(nfc_normalize(text), '[\s\p{Z}]{2,}|[^\P{Z} ]|[\t\n\f\r]', ' ', 'g'))
);
