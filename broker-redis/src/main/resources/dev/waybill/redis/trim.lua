-- Removes what every group has settled and every live broadcast has read. The keys after the first are the streams.
-- Returns {stream, count} wherever someone else has removed entries that the listening group had not read.
--include now
--include place
local readers = KEYS[1]
local trimming, listener = ARGV[1] == 'true', ARGV[2]

local cursors = {}
for _, line in pairs(record(redis.call('HGETALL', readers))) do
  local reader = cjson.decode(line)
  if reader.expires > now then
    table.insert(cursors, reader.cursors)
  end
end

local groups, every_group = {}, {}
for i = 2, #KEYS do
  groups[i] = groups_of(KEYS[i])
  for name in pairs(groups[i]) do
    every_group[name] = true
  end
  if listener ~= '' and not groups[i][listener] then
    return no_group(KEYS[i], listener)
  end
end

local function after(id)
  local millis, sequence = id:match('(%d+)%-(%d+)')
  return #sequence < 14 and millis .. '-' .. (sequence + 1) or id
end

-- The lowest id to keep. There is none without a group, or while a group of another partition has yet to come here.
local function floor(i)
  local lowest
  local function keep(id)
    lowest = lowest and before(lowest, id) and lowest or id
  end
  for name in pairs(every_group) do
    local group = groups[i][name]
    if not group then
      return nil
    end
    keep(after(group['last-delivered-id']))
    if group.pending > 0 then
      keep(redis.call('XPENDING', KEYS[i], name)[2])
    end
  end
  for _, reader in ipairs(lowest and cursors or {}) do
    keep(after(reader[i - 1] or '0-0'))
  end
  return lowest
end

local function set_entries_read(stream, group, count)
  redis.call('XGROUP', 'SETID', stream, group.name, group['last-delivered-id'], 'ENTRIESREAD', count)
end

-- Redis 7.0 keeps a group's count of entries read neither through a restart nor on a replica, unless it is set. So it
-- is set with each trim that catches up with the group, and believed only when the stream no longer reaches back there.
local losses = {}
for i = 2, #KEYS do
  local stream, lowest = KEYS[i], trimming and floor(i)
  if lowest and redis.call('XTRIM', stream, 'MINID', lowest) > 0 then
    for _, group in pairs(groups[i]) do
      local _, behind = place(stream, group['last-delivered-id'])
      if behind >= 0 then
        set_entries_read(stream, group, behind)
      end
    end
  elseif listener ~= '' then
    local group = groups[i][listener]
    local _, behind, beyond_reach = place(stream, group['last-delivered-id'])
    local missed = beyond_reach and behind - (group['entries-read'] or behind) or 0
    if missed > 0 then
      set_entries_read(stream, group, behind)
      table.insert(losses, {stream, missed})
    end
  end
end
return losses
