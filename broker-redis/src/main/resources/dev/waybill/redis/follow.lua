-- Posts a broadcast's cursors for a lease, and returns its place in each stream. The keys after the first are the
-- streams, and the arguments after the second their cursors.
--include now
--include place
local readers = KEYS[1]
local me, ttl = ARGV[1], ARGV[2]

local places, cursors = {}, {}
for i = 2, #KEYS do
  local id, behind = place(KEYS[i], ARGV[i + 1])
  places[i - 1], cursors[i - 1] = {id, behind}, id
end
for name, line in pairs(record(redis.call('HGETALL', readers))) do
  if cjson.decode(line).expires <= now then
    redis.call('HDEL', readers, name)
  end
end
redis.call('HSET', readers, me, cjson.encode({expires = now + ttl, cursors = cursors}))
redis.call('PEXPIRE', readers, ttl)
return places
