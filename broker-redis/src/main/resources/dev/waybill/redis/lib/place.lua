--include ids
--include info
-- Where a reader stands that goes on after an id: that id or else the stream's end, and how many of all the entries
-- ever added are behind it. Redis can tell that only at either end of the stream, and elsewhere it is -1.
-- A third result says that there have been later entries, and that all which remain are later.
local function place(stream, id)
  local info = record(redis.call('XINFO', 'STREAM', stream))
  if not before(id, info['last-generated-id']) then
    return info['last-generated-id'], info['entries-added']
  elseif info.length == 0 or before(id, info['first-entry'][1]) then
    return id, info['entries-added'] - info.length, true
  end
  return id, -1
end
