-- The classes that a dataset is scored by.
create or replace macro classes_of(classes, default_classes) as
case when classes = 'auto' then coalesce(default_classes, 'language') else classes end;
