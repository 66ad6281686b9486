-- Makes sure that a group is on every stream. Returns 1, or 0 if it is not and may not be created.
--include place
local group, start, create = ARGV[1], ARGV[2], ARGV[3] == 'true'

local lacking = {}
for _, stream in ipairs(KEYS) do
  if not groups_of(stream)[group] then
    table.insert(lacking, stream)
  end
end
if #lacking > 0 and not create then
  return 0
end
-- A group that some partitions have is not new, and is owed all that the others hold.
if #lacking < #KEYS then
  start = '0-0'
end
for _, stream in ipairs(lacking) do
  local id, behind = place(stream, start)
  redis.call('XGROUP', 'CREATE', stream, group, id, 'ENTRIESREAD', behind)
end
return 1
