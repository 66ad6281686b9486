-- For each stream: how many entries it has ever had, the last id that it gave, and its oldest entry's id if it has one.
--include info
local extents = {}
for i, stream in ipairs(KEYS) do
  local info = record(redis.call('XINFO', 'STREAM', stream))
  extents[i] = {info['entries-added'], info['last-generated-id'], info.length > 0 and info['first-entry'][1]}
end
return extents
