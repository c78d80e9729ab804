-- An ensemble's answer for each sample, from the stored predictions of the runs in $members.
-- With no $threshold they vote: abstentions do not count, and a tie goes to the first member.
-- With one they form a cascade: the first member to reach it answers. The last needs no score, and
-- if it abstains, the latest unsure answer stands. `asked` counts the members that a sample needs.
-- uses: stored_predictions, selected_runs(), label_matches()
with meanings as (
    select run_id, raw_label, aligned.predicted, exact.predicted as language
    from selected_runs($members)
    join label_matches('aligned') as aligned using (dataset_id, label_source)
    join label_matches('exact') as exact using (dataset_id, label_source, raw_label)
),

answers as (
    select
        sample_id,
        list_position($members, run_id) as place,
        predicted,
        language,
        score,
        count(predicted) over (partition by sample_id, predicted) as votes,
        predicted is not null
        and (score >= $threshold::float or place = len($members)) is true as is_sure
    from stored_predictions
    left join meanings using (run_id, raw_label)
    where run_id in (select unnest($members))
),

preferred as (
    select
        *,
        case
            when $threshold is null then place - votes * len($members)
            when is_sure then place
            when predicted is not null then 2 * len($members) + 1 - place
            else 3 * len($members) + place
        end as preference
    from answers
)

select
    arg_min_null(language, preference) as raw_label,
    case
        when $threshold is null then nullif(max(votes), 0) / len($members)
        else arg_min_null(score, preference)
    end::float as score,
    coalesce(min(place) filter (is_sure and $threshold is not null), len($members)) as asked
from preferred
group by sample_id
order by sample_id;
