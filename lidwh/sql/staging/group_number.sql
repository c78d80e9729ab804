-- What is resampled: a group, or where there are over a thousand, one of a thousand lots of them.
create or replace macro group_number(group_id, groups) as
case when groups > 1000 then group_id % 1000 else group_id end;
