-- Takes the oldest entries that consumers who are not members have pending, and removes those left with none.
-- Another client's consumer is never a member, so its entries are taken only once they have been idle for a lease.
--include now
--include ids
--include info
--include take
local members, stream = KEYS[1], KEYS[2]
local group, me, count, lease = ARGV[1], ARGV[2], tonumber(ARGV[3]), tonumber(ARGV[4])

local gone, rows = {}, {}
for _, list in ipairs(redis.call('XINFO', 'CONSUMERS', stream, group)) do
  local consumer = record(list)
  if consumer.name ~= me and tonumber(redis.call('ZSCORE', members, consumer.name) or 0) <= now then
    redis.call('ZREM', members, consumer.name) -- So that it finds out, should it wake up.
    local idle = consumer.name:find('^waybill:') and 0 or lease
    for _, row in ipairs(redis.call('XPENDING', stream, group, 'IDLE', idle, '-', '+', count, consumer.name)) do
      table.insert(rows, row)
    end
    if consumer.idle >= idle then
      table.insert(gone, consumer.name)
    end
  end
end

table.sort(rows, function(a, b) return before(a[1], b[1]) end)
local taken = take(stream, group, me, {unpack(rows, 1, math.min(count, #rows))})
for _, consumer in ipairs(gone) do
  remove_if_empty(stream, group, consumer)
end
return taken
