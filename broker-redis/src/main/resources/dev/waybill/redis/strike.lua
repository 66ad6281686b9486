-- Adds one to a counter, which lasts for so many seconds more.
redis.call('INCR', KEYS[1])
redis.call('EXPIRE', KEYS[1], ARGV[1])
