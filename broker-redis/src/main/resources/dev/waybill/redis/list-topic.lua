-- Adds a topic to the list. As a plain command this would be refused when memory is full.
redis.call('HSET', KEYS[1], ARGV[1], 'topic')
