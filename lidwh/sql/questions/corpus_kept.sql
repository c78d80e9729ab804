-- What a policy keeps of each class, from its decisions in `streamed`.
select
    language,
    count(*) filter (is_kept) as documents,
    coalesce(sum(bytes) filter (is_kept), 0)::bigint as bytes,
    avg(is_kept::integer) as kept_share,
    count(*) as class_documents,
    count(score) as scored,
    avg(score) as score_mean
from streamed
where language is not null
group by language;
