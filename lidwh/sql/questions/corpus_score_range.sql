-- The lowest and the highest score of one run on a corpus.
-- uses: stored_documents
select min(score) as lowest, max(score) as highest from stored_documents;
