CREATE TABLE sales (cents integer NOT NULL);
