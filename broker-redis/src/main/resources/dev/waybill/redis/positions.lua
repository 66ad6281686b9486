-- The last id that each stream has delivered to a group.
--include info
local ids = {}
for i, stream in ipairs(KEYS) do
  local group = groups_of(stream)[ARGV[1]]
  if not group then
    return no_group(stream, ARGV[1])
  end
  ids[i] = group['last-delivered-id']
end
return ids
