CREATE TABLE IF NOT EXISTS invoices (
    number   bigserial PRIMARY KEY,
    order_id text NOT NULL,
    cents    bigint NOT NULL
);
