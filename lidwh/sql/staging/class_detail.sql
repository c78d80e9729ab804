-- What follows the language in the name of a class, as in srp_Latn and por-BR. Null if nothing.
create or replace macro class_detail(classes, script, variety) as
case classes when 'script' then '_' || script when 'variety' then '-' || variety end;
