-- Waybill's inbox: the messages that each group has handled.
CREATE TABLE IF NOT EXISTS waybill_inbox (
    group_name varchar(255) NOT NULL,
    topic      varchar(255) NOT NULL,
    message_id varchar(255) NOT NULL,
    handled_at datetime(3) NOT NULL DEFAULT UTC_TIMESTAMP(3),
    PRIMARY KEY (group_name, topic, message_id),
    KEY age (handled_at)
) ENGINE = InnoDB CHARACTER SET ascii COLLATE ascii_bin;
