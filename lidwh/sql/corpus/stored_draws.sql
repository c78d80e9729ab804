-- Every document that was ever drawn. One row per draw. turn is its place among its sheet's.
-- The sheets of 0.2.0 had no plan, and are read as one whose id is 'bands'.
-- uses: internal.stored_sheets, score_band()
create or replace view internal.stored_draws as
select * replace (coalesce(plan_id, 'bands') as plan_id, coalesce(band, score_band(score)) as band)
from (
    select
        corpus, run_id, drawn_at, generate_subscripts(draws, 1) as turn,
        unnest(draws, max_depth := 2)
    from internal.stored_sheets
);
