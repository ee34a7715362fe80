-- As near to NFKC and Unicode lower case as SQL gets. _store.spellings holds the exceptions.
create or replace macro aux_fold_tag(bare) as
translate(
    lower(regexp_replace(replace(nfc_normalize(bare), 'İ', 'i' || chr(775)), '(.)Σ$', '\1ς')),
    'ａｂｃｄｅｆｇｈｉｊｋｌｍｎｏｐｑｒｓｔｕｖｗｘｙｚ０１２３４５６７８９＿',
    'abcdefghijklmnopqrstuvwxyz0123456789_'
)
