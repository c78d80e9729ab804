-- Which cuts of each class's ranking are proved to reach their target. One row per (language, cut).
-- `bands` divide a class by rank, best first, and a cut is a band with all before it. `sequence`
-- has the documents of the lowest lots, each with its turn and its outcome: 1 if it is right,
-- 0 if not, and null if it is not read yet.
--
-- A cut is tested on its own documents in turn, up to the first that is not read. The test is a
-- bet that more of the rest are right than the target needs. If the cut is below the target, the
-- bet's wealth ever reaches 20 at most one time in 20 (Ville's inequality), however often one
-- looks. Cuts are tested from strict to lax, up to the first that fails, so trying several costs
-- nothing more. Documents that were `removed` after the plan was made may all have been right,
-- so the others must reach the target without them.
-- uses: bet_gain(), wilson_bound()
create or replace macro tested_cuts(bands, sequence) as table
with cuts as materialized (
    select
        language,
        band as cut,
        threshold,
        sum(documents) over stricter as size,
        sum(removed) over stricter as lost,
        (size - lost) / sum(documents) over (partition by language) as share,
        target * (size - lost) + lost - 1e-9 as needed,
        min(horizon) over stricter as horizon
    from query_table(bands)
    window stricter as (partition by language order by band)
    qualify documents > 0
),

steps as (
    select
        language, cut, turn, outcome, size, needed,
        row_number() over so_far as seen,
        sum(outcome) over so_far as rights,
        -- The share of the documents not yet seen that must be right.
        least(greatest((needed - rights + outcome) / (size - seen + 1), 1e-9), 1) as even
    from query_table(sequence)
    join cuts using (language)
    where band <= cut and lot <= horizon
    window so_far as (partition by language, cut order by turn rows unbounded preceding)
    qualify count(outcome) over so_far = seen
),

-- The bold stake proves a clean cut soon, and the cautious one a marginal cut in the end.
bets as (
    select
        *,
        0.92 * exp(least(sum(bet_gain(outcome, even, 0.72)) over so_far, 50))
            + 0.08 * exp(least(sum(bet_gain(outcome, even, 0.35)) over so_far, 50)) as wealth
    from steps
    window so_far as (partition by language, cut order by turn rows unbounded preceding)
),

results as (
    select
        language,
        cut,
        max(seen) as seen,
        max(rights) as rights,
        min(turn) filter (wealth >= 20 or bets.rights >= needed) as last_turn
    from bets
    group by language, cut
),

tests as (
    select
        *,
        coalesce(rights >= needed, false) as is_certain,
        not is_certain and seen is not null and (
            rights + size - seen < needed
            or (seen >= 10 and wilson_bound(rights / seen, seen, 1.96) < needed / size)
        ) as is_ruled_out
    from cuts
    left join results using (language, cut)
)

select
    language, cut, threshold, share, size, lost, seen, rights, last_turn,
    bool_or(is_ruled_out) over stricter as is_blocked,
    is_certain or bool_and(last_turn is not null and not is_ruled_out) over stricter as is_verified
from tests
window stricter as (partition by language order by cut);
