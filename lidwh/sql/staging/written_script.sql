-- The script that most of a text's letters are in. Null if it has none.
-- A script's letters lie together in Unicode, so the middle letter in sorted order is one of them.
-- uses: script_of_letter()
create or replace macro written_script(text) as
list_transform(
    [list_sort(string_split(regexp_replace(text, '\PL+', '', 'g'), ''))],
    lambda letters: case
        when regexp_matches(letters[len(letters) // 2 + 1], '[\p{Han}\p{Hiragana}\p{Katakana}]')
            and regexp_matches(text, '[\p{Hiragana}\p{Katakana}]') then 'Jpan'
        else script_of_letter(letters[len(letters) // 2 + 1])
    end
)[1];
