-- Names and values in turn, as a table.
local function record(list)
  local fields = {}
  for i = 1, #list, 2 do
    fields[list[i]] = list[i + 1]
  end
  return fields
end

-- What XINFO says of a stream's groups, by name.
local function groups_of(stream)
  local groups = {}
  for _, list in ipairs(redis.call('XINFO', 'GROUPS', stream)) do
    local group = record(list)
    groups[group.name] = group
  end
  return groups
end

local function no_group(stream, group)
  return redis.error_reply('NOGROUP no group ' .. group .. ' on ' .. stream)
end
