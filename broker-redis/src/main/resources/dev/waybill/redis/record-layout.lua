-- Returns a topic's keying and partitions, recording them first if it is new and may be created; otherwise nil.
local layout, stream = KEYS[1], KEYS[2]
local keying, partitions, create = ARGV[1], ARGV[2], ARGV[3] == 'true'

local recorded = redis.call('HMGET', layout, 'keying', 'partitions')
if recorded[1] then
  return recorded
elseif redis.call('EXISTS', stream) == 1 then
  return {'adopted', 1}
elseif create then
  redis.call('HSET', layout, 'keying', keying, 'partitions', partitions)
  return {keying, partitions}
end
return nil
