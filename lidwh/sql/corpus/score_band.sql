-- The band of scores that 0.2.0 drew a document from, as its least score in tenths.
create or replace macro score_band(score) as
case when score >= 0.9 then 9 when score >= 0.7 then 7 when score >= 0.5 then 5
    when score >= 0.3 then 3 else 0 end;
