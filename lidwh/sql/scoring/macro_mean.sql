-- An aggregate: the mean of a score over the languages that count.
-- It is taken over decimals: a sum of floats depends on the order in which threads finish.
create or replace macro macro_mean(score, counts) as
avg(score::decimal(18, 17)) filter (counts);
