-- Returns how many members a group has and, if other clients have consumers in it, the shortest time that one has been
-- idle. The keys after the first are the streams.
--include now
--include info
local members, group = KEYS[1], ARGV[1]

local idle = false
for i = 2, #KEYS do
  for _, list in ipairs(groups_of(KEYS[i])[group] and redis.call('XINFO', 'CONSUMERS', KEYS[i], group) or {}) do
    local consumer = record(list)
    if not consumer.name:find('^waybill:') then
      idle = math.min(idle or consumer.idle, consumer.idle)
    end
  end
end
return {redis.call('ZCOUNT', members, now + 1, '+inf'), idle}
