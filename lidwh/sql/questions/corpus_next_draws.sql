-- The documents of `ranked` that are not both drawn and read, in the order that they are wanted.
-- After any that are drawn, each band gets a twentieth of its share of the draws, and one at least,
-- so that purity can be estimated. Then come those that the cuts would need, and last any others of
-- the whole class. Up to 100 verdicts it hopes that all are right, and then expects what it has seen.
-- uses: expected_outcomes(), tested_cuts(), first_needs()
with expected as materialized (from expected_outcomes('bands', 'ranked', 4)),

hoped as materialized (
    select ranked.* replace (coalesce(outcome, if(class_verdicts < 100, 1, right_share)) as outcome)
    from ranked
    join expected using (language, band)
),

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
            <= ceil(0.05 * share * ($rows + sum(is_drawn::integer) over (partition by language)))
            as is_owed
    from ranked
    join shares using (language, band)
)

select placed.*
from placed
left join needs using (language, turn)
where not (is_drawn and is_read)
order by language, is_drawn desc, is_owed desc, if(is_owed, 0, cut) nulls last, turn;
