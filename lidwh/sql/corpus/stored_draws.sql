-- Every document that was ever drawn. One row per draw.
-- uses: internal.stored_sheets
create or replace view internal.stored_draws as
select corpus, run_id, drawn_at, unnest(draws, max_depth := 2) from internal.stored_sheets;
