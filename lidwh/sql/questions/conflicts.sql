-- The texts that have several gold labels, of which one is selected. The commonest first.
-- uses: conflicting_texts(), selected_languages(), is_narrowed()
select languages, samples, sample_id
from conflicting_texts($matching, $max_length, $classes)
where not is_narrowed($selection) or list_has_any(
    languages, (select list(distinct language) from selected_languages($only_runs, $selection))
)
order by samples desc, sample_id
limit $limit;
