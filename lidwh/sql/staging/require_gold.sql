-- True, or an error for a name that means no gold language in the datasets of these runs.
-- uses: requested_languages(), selected_runs()
create or replace macro require_gold(language_list, matching, only_runs, classes) as (
    select case
        when count(*) = 0 then true
        else error(concat(min(request), ' is not a gold language. Try its ISO 639-3 code.'))
    end
    from (
        select request
        from requested_languages(matching, language_list, classes)
        semi join selected_runs(only_runs) using (dataset_id)
        group by request
        having not bool_or(is_gold)
    )
);
