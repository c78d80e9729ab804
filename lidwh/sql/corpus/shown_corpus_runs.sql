-- The runs that the views of corpora are about. A command puts those that it was given here.
-- uses: internal.corpus_runs
create or replace view internal.shown_corpus_runs as
from internal.corpus_runs where status = 'current';
