-- The options of a public macro as one struct, which the internal macros take as s.
create or replace macro selection(
    matching, max_length, scenario, only_languages, min_support, other_rows, classes, sets
) as {
    'matching': matching,
    'max_length': max_length,
    'scenario': scenario,
    'only_languages': only_languages,
    'min_support': min_support,
    'other_rows': other_rows,
    'classes': classes,
    'sets': sets
};
