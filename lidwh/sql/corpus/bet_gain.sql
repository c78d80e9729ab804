-- The logarithm of what a bet returns. A wrong document loses the `stake`, a share of the wealth,
-- and a right one wins just enough to be fair if a share `even` of documents are right.
create or replace macro bet_gain(outcome, even, stake) as
outcome * ln(1 + stake * (1 - even) / even) + (1 - outcome) * ln(1 - stake::double);
