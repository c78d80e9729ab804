-- An ensemble's answer for each sample, from the stored predictions of the runs in $members.
-- With no $threshold they vote: abstentions do not count, and a tie goes to the first member. Those
-- who chose the winner then vote on its script and variety, if they name one.
-- With one they form a cascade: the first member to reach it answers, and the last needs no score.
-- With $must_agree, the first member's answer and score stand only if every member votes alike.
-- `asked` counts the members that a sample needs.
-- uses: internal.stored_predictions, run_classes(), run_labels(), as_set()
with tags as (
    select
        run_id,
        raw_label,
        as_set(list(tag)) as tag,
        nullif(concat(min(script), min(variety)), '') as detail
    from run_labels($members)
    group by run_id, raw_label
),

meanings as (
    select run_id, raw_label, predicted, tag, detail
    from run_classes($members)
    join tags using (run_id, raw_label)
    where text_script is null and predicted is not null
),

answers as (
    select
        sample_id,
        list_position($members, run_id) as place,
        tag,
        score,
        count(predicted) over alike as votes,
        min(place) over alike as first_place,
        count(detail) over (partition by sample_id, predicted, detail) as detail_votes,
        (predicted is not null and score >= $threshold::float) is true or place = len($members)
            as is_final
    from internal.stored_predictions
    left join meanings using (run_id, raw_label)
    where run_id in (select unnest($members))
    window alike as (partition by sample_id, predicted)
),

preferred as (
    select
        *,
        case
            when $must_agree then [place]
            when $threshold is null then [-votes, first_place, -detail_votes, place]
            else [(not is_final)::bigint, place]
        end as preference
    from answers
)

select
    case when not $must_agree or max(votes) = len($members) then arg_min_null(tag, preference) end
        as raw_label,
    case
        when $threshold is null and not $must_agree then nullif(max(votes), 0) / len($members)
        when raw_label is not null then arg_min_null(score, preference)
    end::float as score,
    coalesce(min(place) filter (is_final and $threshold is not null), len($members)) as asked
from preferred
group by sample_id
order by sample_id;
