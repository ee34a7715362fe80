-- One row per post, as weibo-search writes them.
-- Format: Weibo search
-- Fields: 微博正文 发布时间
-- Zone: Asia/Shanghai
-- Hashtags: weibo
select
    *,
    coalesce(cell.user_id, cell.用户昵称) as user_id,
    cell.用户昵称 as handle,
    cell.发布时间 as posted_at,
    cell.微博正文 as text,
    cell.话题 as tag_cell
from cells
