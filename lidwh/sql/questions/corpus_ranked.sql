-- The documents of `heads` in the order of their lots, with what is known of each.
-- A document is sampled if its plan drew it, or the random sample that the plan goes on from.
-- uses: label_verdicts(), internal.corpus_draws
with draws as materialized (from internal.corpus_draws),

own as (
    select
        run_id, language, plan_id, content, position,
        count(*) as times,
        bool_or(is_reached) as is_reached,
        bool_or(is_begun and not was_judged) as is_begun
    from draws
    group by run_id, language, plan_id, content, position
),

given as (
    select distinct run_id, language, plan_id as prior, content, position, true as is_given
    from draws
    where is_reached
)

select
    heads.*,
    row_number() over (partition by language order by lot, content, position) as turn,
    readers is not null as is_read,
    case when is_read then (is_right is true)::double end as outcome,
    -- Two shards can have the same content.
    row_number() over (partition by language, content, position order by lot)
        <= coalesce(times, 0) as is_drawn,
    is_drawn or is_given is not null as is_sampled,
    not is_read and (is_reached or is_given) is true as is_skipped,
    not is_read and is_drawn and is_begun as is_left_over
from heads
left join label_verdicts('heads') using (run_id, language, id, checksum)
left join own using (run_id, language, plan_id, content, position)
left join given using (run_id, language, prior, content, position);
