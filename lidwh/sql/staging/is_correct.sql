-- Whether a prediction is right. Null for a row with no gold label.
-- On non-language (zxx) only an abstention is right; elsewhere an abstention is wrong.
create or replace macro is_correct(gold, predicted) as
gold = coalesce(predicted, 'zxx');
