-- One part for each language. Translations of a text are alike to an encoder, but no duplicates.
select part, row_id, text
from kept
join (
    select gold, row_number() over (order by gold) as part from (select distinct gold from kept)
) using (gold)
where gold <> 'zxx'
order by part, row_id;
