-- Stage the tags in a tag column. The items of a list are whole tags, whatever they hold.
insert into staged_raw_tags
with
tag_cells as (
    select distinct tag_cell from staged_posts
    where source_id = getvariable('source_id') and tag_cell is not null
),

extracted_tags as (
    select
        tag_cell,
        unnest(
            case
                when starts_with(tag_cell, '[{') and json_valid(tag_cell)
                    then [
                        coalesce(item.text, item.tag, item.name) for item in fields(
                            tag_cell, [{ 'text': 'varchar', 'tag': 'varchar', 'name': 'varchar' }]
                        )
                    ]
                when starts_with(tag_cell, '[{')
                    then regexp_extract_all(tag_cell, '''(?:text|tag|name)'': u?''([^'']*)''', 1)
                when starts_with(tag_cell, '[') and json_valid(tag_cell)
                    then json_extract_string(tag_cell, '$[*]')
                when regexp_full_match(tag_cell, $quoted_list_pattern)
                    then [item[2:-2] for item in regexp_extract_all(tag_cell, $quoted_pattern)]
                when $separator::varchar is not null
                    then string_split(tag_cell, $separator::varchar)
                when $style = 'weibo' then regexp_split_to_array(tag_cell, '[,#]')
                when $style = 'verbatim' or not regexp_full_match(tag_cell, $list_pattern)
                    then [tag_cell]
                -- Spaces separate tags only where nothing else does.
                when regexp_matches(tag_cell, '[,;|，、#＃]')
                    then regexp_extract_all(tag_cell, $phrase_pattern)
                else regexp_extract_all(tag_cell, $word_pattern)
            end
        ) as raw_tag
    from tag_cells
)

select
    staged_posts.source_id,
    staged_posts.rowid as staged_row,
    extracted_tags.raw_tag
from staged_posts
inner join extracted_tags on staged_posts.tag_cell = extracted_tags.tag_cell
where staged_posts.source_id = getvariable('source_id')
