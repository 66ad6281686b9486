-- Moves a group that has no members, and drops what it has pending. Returns 1, or 0 if it has some. The keys after the
-- first are the streams, and the arguments after the first the ids to go on after.
--include now
--include place
local members, group = KEYS[1], ARGV[1]

if redis.call('ZCOUNT', members, now + 1, '+inf') > 0 then
  return 0
end
for i = 2, #KEYS do
  if not groups_of(KEYS[i])[group] then
    return no_group(KEYS[i], group)
  end
end
for i = 2, #KEYS do
  local id, behind = place(KEYS[i], ARGV[i])
  local consumers = redis.call('XINFO', 'CONSUMERS', KEYS[i], group)
  redis.call('XGROUP', 'SETID', KEYS[i], group, id, 'ENTRIESREAD', behind)
  for _, list in ipairs(consumers) do
    redis.call('XGROUP', 'DELCONSUMER', KEYS[i], group, record(list).name)
  end
end
return 1
