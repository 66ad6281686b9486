-- Acknowledges and deletes the dead letters after the first argument, so that the stream's length counts the rest.
--include chunks
local stream, group = KEYS[1], ARGV[1]

in_chunks(2, function(...)
  redis.call('XACK', stream, group, ...)
  redis.call('XDEL', stream, ...)
end)
