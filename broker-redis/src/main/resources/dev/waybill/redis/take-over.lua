-- Takes the next page of a partition's pending entries, whoever has them, and after the last page removes the earlier
-- owners. Returns what was taken, or nil if the partition is another's.
--include info
--include take
local owners, stream = KEYS[1], KEYS[2]
local group, me, number, cursor, page = ARGV[1], ARGV[2], ARGV[3], ARGV[4], tonumber(ARGV[5])

if redis.call('HGET', owners, number) ~= me then
  return nil
end
local taken = take(stream, group, me, redis.call('XPENDING', stream, group, '(' .. cursor, '+', page))
if #taken < page then
  for _, list in ipairs(redis.call('XINFO', 'CONSUMERS', stream, group)) do
    local consumer = record(list).name
    if consumer ~= me then
      remove_if_empty(stream, group, consumer)
    end
  end
end
return taken
