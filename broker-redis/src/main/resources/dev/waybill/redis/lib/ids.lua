-- Whether one entry id is lower than another. Their parts can be too large for Lua's numbers.
local function before(a, b)
  local a_millis, a_sequence = a:match('(%d+)%-(%d+)')
  local b_millis, b_sequence = b:match('(%d+)%-(%d+)')
  if a_millis == b_millis then
    a, b = a_sequence, b_sequence
  else
    a, b = a_millis, b_millis
  end
  return #a < #b or (#a == #b and a < b)
end
