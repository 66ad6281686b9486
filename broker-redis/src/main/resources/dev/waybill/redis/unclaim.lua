-- Frees a number if this member still has it.
local owners = KEYS[1]
local me, number = ARGV[1], ARGV[2]

if redis.call('HGET', owners, number) == me then
  redis.call('HDEL', owners, number)
end
