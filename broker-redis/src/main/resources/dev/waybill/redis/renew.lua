-- Extends a membership, and so its claims. Returns 1 if the member is new, and which of its claims it has lost.
--include now
local members, owners = KEYS[1], KEYS[2]
local me, ttl = ARGV[1], ARGV[2]

local joined = redis.call('ZADD', members, now + ttl, me)
redis.call('ZREMRANGEBYSCORE', members, '-inf', now)
local lost = {}
for i = 3, #ARGV do
  if redis.call('HGET', owners, ARGV[i]) ~= me then
    table.insert(lost, ARGV[i])
  end
end
return {joined, lost}
