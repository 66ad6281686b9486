-- The server's time in milliseconds, by which every lease is measured.
local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)
