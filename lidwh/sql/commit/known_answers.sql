-- One row for each of $samples samples, in order, with the first answer that the $runs hold.
-- $datasets has the version that each of those ran on.
-- uses: internal.stored_predictions
with donors as (
    select
        unnest($runs) as run_id,
        unnest($datasets) as dataset_id,
        generate_subscripts($runs, 1) as preference
),

known as (
    select same_texts.sample_id, raw_label, score, top_k, answer, shares
    from same_texts
    join donors using (dataset_id)
    join internal.stored_predictions as stored
        on stored.run_id = donors.run_id and stored.sample_id = donor_sample_id
    qualify row_number() over (partition by same_texts.sample_id order by preference) = 1
)

select
    known.sample_id is not null as is_known,
    raw_label,
    score,
    case when $top_k > 1 then top_k[:$top_k] end as top_k,
    answer,
    shares
from range($samples) as every (sample_id)
left join known on known.sample_id = every.sample_id
order by every.sample_id;
