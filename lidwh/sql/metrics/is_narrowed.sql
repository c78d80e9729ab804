-- Whether a selection chooses among the languages. If not, rows with no language are kept too.
create or replace macro is_narrowed(s) as
s['scenario'] <> 'all' or s['only_languages'] is not null or s['min_support'] > 0;
