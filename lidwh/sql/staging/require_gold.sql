-- True, or an error for a name that means no gold language in the datasets of some scorings.
-- uses: requested_languages()
create or replace macro require_gold(scored, language_list, classes) as (
    select case
        when count(*) = 0 then true
        else error(concat(min(request), ' is not a gold language. Try its ISO 639-3 code.'))
    end
    from (
        select request
        from requested_languages(scored, language_list, classes)
        group by request
        having not bool_or(is_gold)
    )
);
