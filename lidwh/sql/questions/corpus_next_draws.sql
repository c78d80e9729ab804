-- The documents of `ranked` that are not both drawn and read, in the order that they are wanted.
-- After any that are drawn, each band gets a tenth of its share of the draws, so that purity can
-- be estimated. Then come those that the cuts would need if all were right, and last any others
-- of the whole class.
-- uses: tested_cuts(), first_needs()
with hoped as materialized (select * replace (coalesce(outcome, 1) as outcome) from ranked),

blocked as materialized (from tested_cuts('bands', 'ranked') where is_blocked),

open_cuts as materialized (from tested_cuts('bands', 'hoped') anti join blocked using (language, cut)),

needs as (from first_needs('open_cuts', 'ranked')),

shares as (
    select language, band, documents / sum(documents) over (partition by language) as share
    from bands
),

placed as (
    select
        ranked.*,
        row_number() over (partition by language, band order by turn)
            <= ceil(0.1 * share * ($rows + sum(is_drawn::integer) over (partition by language)))
            as is_owed
    from ranked
    join shares using (language, band)
)

select placed.*
from placed
left join needs using (language, turn)
where not (is_drawn and is_read)
order by language, is_drawn desc, is_owed desc, if(is_owed, 0, cut) nulls last, turn;
