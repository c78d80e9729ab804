-- Whether a prediction is right. Null for a row with no gold label.
-- On non-language (zxx) only an abstention is right; elsewhere an abstention is wrong.
-- Of a set, loose takes any part and strict only the whole.
create or replace macro is_correct(gold, predicted, sets := 'loose') as
case
    when sets = 'loose' and contains(gold, ',') and predicted is not null
        then list_has_all(string_split(gold, ','), string_split(predicted, ','))
    when sets in ('loose', 'strict') then gold = coalesce(predicted, 'zxx')
    else error('The sets must be loose or strict.')
end;
