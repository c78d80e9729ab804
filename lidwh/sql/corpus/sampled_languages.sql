-- The samples that still speak for a language. One row per (run_id, drawn_at, language).
-- A correction that moves a label into a language, or out of it, makes other documents its own.
-- A sample from before was not drawn from those, so it no longer counts. Its verdicts do.
-- uses: internal.stored_sheets, internal.shown_corpus_runs
create or replace view internal.sampled_languages as
select run_id, drawn_at, asked.language, contents
from internal.stored_sheets as sheets
join internal.shown_corpus_runs as runs using (run_id)
cross join unnest(languages) as asked (language)
where coalesce(list_filter(sheets.corrected, lambda x: asked.language in (x.language, x.was)), [])
    = coalesce(list_filter(runs.corrected, lambda x: asked.language in (x.language, x.was)), []);
