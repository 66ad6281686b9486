-- Waybill's inbox: the messages that each group has handled.
CREATE TABLE IF NOT EXISTS waybill_inbox (
    group_name varchar(255) COLLATE "C" NOT NULL,
    topic      varchar(255) COLLATE "C" NOT NULL,
    message_id varchar(255) COLLATE "C" NOT NULL,
    handled_at timestamptz NOT NULL DEFAULT CURRENT_TIMESTAMP,
    PRIMARY KEY (group_name, topic, message_id)
);

CREATE INDEX IF NOT EXISTS waybill_inbox_age ON waybill_inbox (handled_at);
