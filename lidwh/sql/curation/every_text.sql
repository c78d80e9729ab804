-- Every row's text, as it is and as it was before it was stripped.
select row_id, text, unstripped from all_rows;
