-- The strictest of some tested cuts that needs each document of `sequence` to be read.
-- One row per (language, turn) that is needed. A cut that is never verified needs all of its own.
create or replace macro first_needs(tested, sequence) as table
select language, turn, min(cut) as cut
from query_table(sequence)
join query_table(tested) using (language)
where band <= cut and (last_turn is null or turn <= last_turn)
group by language, turn;
