-- Returns a stream's length, how many entries a group has yet to settle (at most), the last id delivered to the group,
-- and its oldest pending ids.
--include info
local stream = KEYS[1]
local name, count = ARGV[1], ARGV[2]

local group = groups_of(stream)[name]
if not group then
  return no_group(stream, name)
end
local ids = {}
for i, row in ipairs(redis.call('XPENDING', stream, name, '-', '+', count)) do
  ids[i] = row[1]
end
local length = redis.call('XLEN', stream)
return {length, math.min(length, group.pending + (group.lag or length)), group['last-delivered-id'], ids}
