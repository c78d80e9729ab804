-- The script that a row is labelled with. One row per (gold, stated_script, written_script).
-- Where the source states none, it is the script of the text, if a tenth of the language's rows
-- are written in it. Otherwise it is the language's most common one, which the text contradicts.
create table scripts as
with combinations as (
    select gold, stated_script, written_script, count(*) as samples
    from kept
    group by gold, stated_script, written_script
),

written as (
    select gold, written_script, sum(samples) as samples
    from combinations
    where written_script is not null
    group by gold, written_script
),

usage as (
    select
        gold,
        written_script,
        samples / sum(samples) over (partition by gold) as share,
        first(written_script) over (
            partition by gold order by samples desc, written_script
        ) as main_script
    from written
)

select
    gold,
    stated_script,
    written_script,
    case
        when stated_script is not null or gold = 'zxx' then stated_script
        when share >= 0.1 and not fits_script(written_script, main_script) then written_script
        else main_script
    end as script
from combinations
left join usage using (gold, written_script);

create view scripted_rows as
select all_rows.*, scripts.script
from all_rows
left join scripts
    on all_rows.gold = scripts.gold
    and all_rows.stated_script is not distinct from scripts.stated_script
    and all_rows.written_script is not distinct from scripts.written_script;
