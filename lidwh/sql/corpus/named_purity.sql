-- The rows of purity_of, with the names of their corpus, model and language.
-- uses: purity_of(), internal.corpus_labels, class_language()
create or replace macro named_purity(sizes, judged_rows, plans) as table
select corpus, model, found.language, name, found.* exclude (run_id, language)
from purity_of(sizes, judged_rows, plans) as found
join (select distinct run_id, corpus, model, language, name from internal.corpus_labels) as names
    on names.run_id = found.run_id and names.language = class_language(found.language)
order by corpus, model, judged = 0, documents desc, found.language, slice;
