-- Waybill's outbox.
CREATE TABLE IF NOT EXISTS waybill_outbox (
    id             bigint NOT NULL AUTO_INCREMENT PRIMARY KEY,
    topic          varchar(255) NOT NULL,
    topic_settings text NOT NULL,
    message_id     mediumtext NOT NULL,
    message_key    mediumblob,
    headers        mediumtext NOT NULL,
    body           longblob,
    size_bytes     integer NOT NULL
) ENGINE = InnoDB CHARACTER SET ascii COLLATE ascii_bin;

-- The messages that can never be sent as they are.
CREATE TABLE IF NOT EXISTS waybill_outbox_aside (
    id             bigint NOT NULL AUTO_INCREMENT PRIMARY KEY,
    topic          varchar(255) NOT NULL,
    topic_settings text NOT NULL,
    message_id     mediumtext NOT NULL,
    message_key    mediumblob,
    headers        mediumtext NOT NULL,
    body           longblob,
    size_bytes     integer NOT NULL,
    reason         text CHARACTER SET utf8mb4 NOT NULL,
    set_aside_at   datetime(3) NOT NULL DEFAULT UTC_TIMESTAMP(3)
) ENGINE = InnoDB CHARACTER SET ascii COLLATE ascii_bin;
