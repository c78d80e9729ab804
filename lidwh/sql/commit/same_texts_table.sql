-- Filled by same_texts.sql. One row per (dataset_id of a donor, sample_id).
create table same_texts (dataset_id varchar, sample_id bigint, donor_sample_id bigint);
