-- Waybill's outbox. Key order rests on the ids being handed out in order, so leave the sequence's CACHE at 1.
CREATE TABLE IF NOT EXISTS waybill_outbox (
    id             bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    topic          varchar(255) NOT NULL,
    topic_settings text NOT NULL,
    message_id     text NOT NULL,
    message_key    bytea,
    headers        text NOT NULL,
    body           bytea,
    size_bytes     integer NOT NULL
) WITH (
    -- Every row is soon dead, however many are waiting. Truncating would lock out the writers.
    autovacuum_vacuum_scale_factor = 0,
    autovacuum_vacuum_threshold = 10000,
    vacuum_truncate = false
);

-- The messages that can never be sent as they are.
CREATE TABLE IF NOT EXISTS waybill_outbox_aside (
    id             bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    topic          varchar(255) NOT NULL,
    topic_settings text NOT NULL,
    message_id     text NOT NULL,
    message_key    bytea,
    headers        text NOT NULL,
    body           bytea,
    size_bytes     integer NOT NULL,
    reason         text NOT NULL,
    set_aside_at   timestamptz NOT NULL DEFAULT CURRENT_TIMESTAMP
);
