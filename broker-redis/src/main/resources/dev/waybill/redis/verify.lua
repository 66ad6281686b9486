-- Follows a read. For each partition, says whether it is 'lost' to another member, 'robbed' of entries by another
-- consumer, or 'sound'. The keys after the first are the streams, and the arguments after the second their numbers.
local owners = KEYS[1]
local group, me = ARGV[1], ARGV[2]

local function verdict(stream, number)
  if redis.call('HGET', owners, number) ~= me then
    return 'lost'
  end
  for _, holder in ipairs(redis.call('XPENDING', stream, group)[4] or {}) do
    if holder[1] ~= me then
      return 'robbed'
    end
  end
  return 'sound'
end

local verdicts = {}
for i = 2, #KEYS do
  verdicts[i - 1] = verdict(KEYS[i], ARGV[i + 1])
end
return verdicts
