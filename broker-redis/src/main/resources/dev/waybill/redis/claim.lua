-- Gives a number to a member unless a live one has it. Returns 1 if it did.
--include now
local members, owners = KEYS[1], KEYS[2]
local me, ttl, number = ARGV[1], ARGV[2], ARGV[3]

local owner = redis.call('HGET', owners, number)
if owner and owner ~= me and tonumber(redis.call('ZSCORE', members, owner) or 0) > now then
  return 0
end
redis.call('ZADD', members, now + ttl, me)
redis.call('HSET', owners, number, me)
return 1
