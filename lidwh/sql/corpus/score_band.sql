-- The band of scores that a document is sampled in, from 0 to 4. One with no score is in the first.
create or replace macro score_band(score) as
case when score >= 0.9 then 4 when score >= 0.7 then 3 when score >= 0.5 then 2
    when score >= 0.3 then 1 else 0 end;
