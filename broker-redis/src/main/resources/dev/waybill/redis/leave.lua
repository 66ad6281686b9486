-- Ends a membership, and so its claims. What it has pending is then free for the others to take.
--include take
local members, owners = KEYS[1], KEYS[2]
local group, me = ARGV[1], ARGV[2]

redis.call('ZREM', members, me)
if redis.call('EXISTS', members) == 0 then
  redis.call('DEL', owners)
end
for i = 3, #KEYS do
  remove_if_empty(KEYS[i], group, me)
end
