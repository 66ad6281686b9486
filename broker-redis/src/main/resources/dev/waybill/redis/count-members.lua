-- Counts the members whose leases have not run out.
--include now
return redis.call('ZCOUNT', KEYS[1], now + 1, '+inf')
