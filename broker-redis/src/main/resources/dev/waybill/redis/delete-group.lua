-- Removes a group from the streams, which are the keys after the second.
--include info
local members, owners, group = KEYS[1], KEYS[2], ARGV[1]

local removed = 0
for i = 3, #KEYS do
  removed = removed + redis.call('XGROUP', 'DESTROY', KEYS[i], group)
end
redis.call('DEL', members, owners)
return removed > 0 or no_group(KEYS[3], group)
