-- Counts what a group has not settled, for as long as that is quick. Returns the count and, unless that is all, the id
-- to go on after, which is then the second argument.
--include place
local stream, name, cursor = KEYS[1], ARGV[1], ARGV[2]
local PAGE, MOST_ENTRIES, MOST_BYTES = 10, 1000, 1048576

local function count_after(id)
  local count, bytes = 0, 0
  while count < MOST_ENTRIES and bytes < MOST_BYTES do
    local page = redis.call('XRANGE', stream, '(' .. id, '+', 'COUNT', PAGE)
    count = count + #page
    if #page < PAGE then
      return count, false
    end
    for _, entry in ipairs(page) do
      id = entry[1]
      for _, part in ipairs(entry[2]) do
        bytes = bytes + #part
      end
    end
  end
  return count, id
end

if cursor then
  return {count_after(cursor)}
end
local group = groups_of(stream)[name]
if not group then
  return no_group(stream, name)
end
local length = redis.call('XLEN', stream)
local delivered, _, all_unread = place(stream, group['last-delivered-id'])
if all_unread then
  return {length, false}
end
-- Redis has no figure of its own after a deletion or a seek, and 7.0 has too high a one after a restart.
local unread, rest = count_after(delivered)
if rest and group.lag and group.lag >= unread and group.lag < length then
  unread, rest = group.lag, false
end
return {math.min(length, group.pending + unread), rest}
