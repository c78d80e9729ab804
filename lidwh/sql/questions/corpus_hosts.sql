-- Which of the hosts $hosts any document has.
-- uses: internal.stored_documents
select distinct host from internal.stored_documents where host in (select unnest($hosts));
