-- The working tables of a build. A query that judges rows returns the columns of verdicts.
create table verdicts (row_id bigint, reason varchar, detail varchar);
create table drops (row_id bigint, reason varchar, detail varchar, step varchar);
create table flags (row_id bigint, flag varchar);
create table joint_labels (row_id bigint, label varchar);
create table funnel (position integer, step varchar, gold varchar, reason varchar, samples bigint);

-- Whether text that is written in one script may carry the label of another.
-- Unicode does not tell Hans from Hant, and Japanese and Korean also use Han characters.
create macro fits_script(written, stated) as
written = stated
or (written = 'Hani' and stated in ('Hans', 'Hant', 'Hanb', 'Jpan', 'Kore', 'Hang'))
or (written = 'Jpan' and stated in ('Hira', 'Kana', 'Hrkt'))
or (written = 'Hang' and stated in ('Kore', 'Jamo'))
or (written = 'Arab' and stated = 'Aran')
or (written = 'Cyrl' and stated = 'Cyrs')
or (written = 'Geor' and stated = 'Geok')
or (written = 'Latn' and stated in ('Latf', 'Latg'))
or (written = 'Syrc' and stated in ('Syre', 'Syrj', 'Syrn'));

-- A seeded order of rows. It depends on the text, so other rows coming or going do not change it.
-- md5, unlike hash(), is the same in every version of DuckDB.
create macro draw(seed, text) as md5_number(concat(seed, ':', text));
