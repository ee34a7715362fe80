-- Make model_edges keep only the edges between users with a draw below $draw_limit.
-- depends: user_activity
update user_activity set draw_limit = if(draw < $draw_limit, $draw_limit, null)
