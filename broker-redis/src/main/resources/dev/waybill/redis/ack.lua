-- Acknowledges the ids after the third argument, all or none, if this member still owns the partition.
--include chunks
local owners, stream = KEYS[1], KEYS[2]
local group, me, number = ARGV[1], ARGV[2], ARGV[3]

if redis.call('HGET', owners, number) == me then
  in_chunks(4, function(...) redis.call('XACK', stream, group, ...) end)
end
