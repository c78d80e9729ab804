-- The detail that an answer counts as having, given the details that the gold has for its language.
-- Where the gold does not say, the answer cannot be wrong. An answer that does not say meets the
-- gold's plain label, or its only one. Unless matching is exact, Hans and Hant meet Hani, Hang
-- meets Kore, and a variety that the gold lacks meets its plain label.
create or replace macro matched_detail(own, golds, matching) as
case
    when golds is null or list_contains(golds, own) then coalesce(own, '')
    when golds = [''] then ''
    when own is null then case when len(golds) = 1 then golds[1] else '' end
    when matching = 'exact' then own
    when own in ('_Hans', '_Hant') and list_contains(golds, '_Hani') then '_Hani'
    when own = '_Hani' and golds in (['_Hans'], ['_Hant']) then golds[1]
    when own = '_Hang' and list_contains(golds, '_Kore') then '_Kore'
    when own = '_Kore' and list_contains(golds, '_Hang') then '_Hang'
    when list_contains(golds, '') then ''
    else own
end;
