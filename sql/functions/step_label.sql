-- A step as users write it, such as '6h'. aux_step_width reads it back.
create or replace macro aux_step_label(width) as
case
    when aux_months_in(width) > 0 then aux_months_in(width) || 'mo'
    when epoch_us(width) % 86400000000 = 0 then epoch_us(width) // 86400000000 || 'd'
    when epoch_us(width) % 3600000000 = 0 then epoch_us(width) // 3600000000 || 'h'
    when epoch_us(width) % 60000000 = 0 then epoch_us(width) // 60000000 || 'min'
    when epoch_us(width) % 1000000 = 0 then epoch_us(width) // 1000000 || 's'
    else epoch_us(width) || 'us'
end
