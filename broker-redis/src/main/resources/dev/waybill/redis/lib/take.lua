-- Makes rows of XPENDING a consumer's own. Returns {id, deliveries} for each, with 0 for an entry that has been deleted.
local function take(stream, group, consumer, rows)
  local taken = {}
  for i, row in ipairs(rows) do
    local id, deliveries = row[1], row[4] + 1
    local claimed = redis.call('XCLAIM', stream, group, consumer, 0, id, 'RETRYCOUNT', deliveries, 'JUSTID')
    taken[i] = {id, #claimed * deliveries}
  end
  return taken
end

-- Removes a consumer, unless that would take pending entries with it.
local function remove_if_empty(stream, group, consumer)
  if #redis.call('XPENDING', stream, group, '-', '+', 1, consumer) == 0 then
    redis.call('XGROUP', 'DELCONSUMER', stream, group, consumer)
  end
end
