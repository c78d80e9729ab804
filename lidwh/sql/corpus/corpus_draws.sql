-- The documents that were drawn for each run, and what their readers said. One row per draw.
-- A sheet is read from the top. Its draws up to the last one with a verdict are reached, and a
-- blank among them was skipped, perhaps for being wrong. Those further down are merely waiting.
-- A draw that was left off the sheet, since its text had a verdict, is reached in its turn.
-- uses: internal.stored_draws, internal.plans, label_verdicts()
create or replace view internal.corpus_draws as
with draws as materialized (
    from internal.stored_draws semi join internal.plans using (run_id, drawn_at, language)
)

select
    draws.*,
    readers is not null as is_read,
    is_right,
    coalesce(turn <= max(turn) filter (is_read and not was_judged) over sheet, false)
        or bool_and(is_read or was_judged) over sheet as is_reached,
    bool_or(is_read and not was_judged) over sheet as is_begun
from draws
left join label_verdicts('draws') using (run_id, language, id, checksum)
window sheet as (partition by run_id, language, drawn_at);
