CREATE TABLE IF NOT EXISTS orders (
    id       text PRIMARY KEY,
    sku      text NOT NULL,
    quantity integer NOT NULL,
    invoice  bigint
);
