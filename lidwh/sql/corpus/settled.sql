-- What several readers' verdicts come to: those of the majority. Whoever cannot tell abstains.
-- A tie is null, and like "cannot tell" it counts as wrong in a bound. Were one yes to outweigh
-- one no, asking a second reader about only the noes would flatter the class.
create or replace macro settled(is_right) as
case sign(coalesce(sum(2 * is_right::integer - 1), 0)) when 1 then true when -1 then false end;
