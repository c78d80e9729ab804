-- An ensemble's answer for each sample, from the stored predictions of the runs in $members.
-- With no $threshold they vote: abstentions do not count, and a tie goes to the first member.
-- With one they form a cascade: the first member to reach it answers. The last needs no score, and
-- if it abstains, the latest unsure answer stands. `asked` counts the members that a sample needs.
with answers as (
    select
        sample_id,
        list_position($members, run_id) as place,
        aligned.predicted,
        exact.predicted as language,
        aligned.score,
        count(aligned.predicted) over (partition by sample_id, aligned.predicted) as votes,
        aligned.predicted is not null
        and (aligned.score >= $threshold::float or place = len($members)) is true as is_sure
    from predictions('aligned', $members) as aligned
    join predictions('exact', $members) as exact using (run_id, sample_id)
),

preferred as (
    select
        *,
        case
            when $threshold is null then place - votes * len($members)
            when is_sure then place
            when predicted is not null then 2 * len($members) + 1 - place
            else 3 * len($members)
        end as preference
    from answers
)

select
    arg_min_null(language, preference) as raw_label,
    case
        when $threshold is null then nullif(max(votes), 0) / len($members)
        else arg_min_null(score, preference)
    end as score,
    coalesce(min(place) filter (is_sure and $threshold is not null), len($members)) as asked
from preferred
group by sample_id
order by sample_id;
