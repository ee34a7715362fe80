-- The tables of stored runs. Like those in tables.sql, they are part of the file format.

create table if not exists runs (
    run_id integer not null,
    command varchar not null,
    settings json not null,
    seed bigint not null,
    version varchar not null,
    loads integer[] not null,
    notes varchar[] not null,
    created_at timestamptz not null,
    used_at timestamptz not null,
    fingerprint varchar not null
);

-- median_delay is in seconds.
create table if not exists spread_results (
    run_id integer not null,
    rank integer not null,
    tag varchar not null,
    verdict varchar,
    rho double,
    rho_low double,
    rho_high double,
    epsilon double,
    network_share double,
    repost_share double,
    top_source_share double,
    users bigint not null,
    posts bigint not null,
    p_value double,
    q_value double,
    log_likelihood double,
    iterations integer,
    converged boolean,
    network_share_low double,
    network_share_high double,
    median_delay double,
    reproduction_number double
);

create table if not exists meme_results (
    run_id integer not null,
    rank integer not null,
    tag varchar not null,
    method varchar not null,
    score double not null,
    users bigint not null,
    alpha double not null,
    beta double not null,
    score_sd double,
    significant_users bigint,
    response_window varchar
);

create table if not exists influencer_results (
    run_id integer not null,
    rank integer not null,
    user_id varchar not null,
    handle varchar,
    influence double not null,
    posts bigint not null,
    followers bigint,
    influence_sd double,
    p_value double,
    q_value double,
    significant boolean,
    tag varchar not null,
    descendants double
);
