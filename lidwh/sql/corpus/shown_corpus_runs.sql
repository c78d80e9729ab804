-- The runs that the views of corpora are about. A command puts those that it was given here.
-- uses: corpus_runs
create or replace view shown_corpus_runs as
from corpus_runs where status = 'current';
