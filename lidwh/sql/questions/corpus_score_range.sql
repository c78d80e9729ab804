-- The lowest and the highest score of one run on a corpus.
-- uses: internal.stored_documents
select min(score) as lowest, max(score) as highest from internal.stored_documents;
