-- Calls a function with the arguments from an index on, in as many portions as Lua's stack needs.
local function in_chunks(first, action)
  for from = first, #ARGV, 4000 do
    action(unpack(ARGV, from, math.min(from + 3999, #ARGV)))
  end
end
