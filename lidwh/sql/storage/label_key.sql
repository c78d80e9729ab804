-- The source under which label_map has the labels of a dataset, or of a run on it.
-- On a dataset with corrections each has its own, since they apply to some models and not others.
create or replace macro label_key(corrections, id, label_source) as
case when len(corrections) > 0 then id else label_source end;
