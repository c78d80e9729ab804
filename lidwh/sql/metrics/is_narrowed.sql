-- Whether the arguments choose among the languages. If not, rows with no language are kept too.
create or replace macro is_narrowed(scenario, only_languages, min_support) as
scenario <> 'all' or only_languages is not null or min_support > 0;
