-- A class without its script: zho for zho_Hant.
create or replace macro class_language(class_name) as
regexp_replace(class_name, '_[A-Z][a-z]{3}$', '');
