-- Makes sure that the keys are streams. Returns nil, or one that is absent and may not be created.
local create = ARGV[1] == 'true'

for _, stream in ipairs(KEYS) do
  local kind = redis.call('TYPE', stream).ok
  if kind == 'none' then
    if not create then
      return stream
    end
    -- There is no other way to make an empty stream.
    redis.call('XGROUP', 'CREATE', stream, 'waybill', '$', 'MKSTREAM')
    redis.call('XGROUP', 'DESTROY', stream, 'waybill')
  elseif kind ~= 'stream' then
    return redis.error_reply('WRONGTYPE the key ' .. stream .. ' holds a ' .. kind .. '; bind the topic to another key')
  end
end
return nil
