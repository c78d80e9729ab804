-- A set of classes is written in order, with commas: nno,nob. An empty one is null.
create or replace macro as_set(classes) as
nullif(array_to_string(list_sort(list_distinct(classes)), ','), '');
