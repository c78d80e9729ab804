-- The rows of corpus_languages, for a relation like corpus_predictions with an empty `slice`.
-- uses: internal.corpus_labels, corpus_slices(), class_language()
create or replace macro language_summary(relation) as table
select corpus, model, slices.language, name, slices.* exclude (corpus, model, language, slice)
from corpus_slices(relation) as slices
left join (select distinct run_id, language, name from internal.corpus_labels) as names
    on names.run_id = slices.run_id and names.language = class_language(slices.language)
order by corpus, model, documents desc, slices.language;
