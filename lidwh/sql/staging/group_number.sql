-- What is resampled: a group, or where there are over a thousand, one of a thousand lots of them.
create or replace macro group_number(group_id, groups) as
('0x' || left(group_id, 15))::bigint % case when groups > 1000 then 1000 else 1::bigint << 62 end;
