-- Returns the arguments that are keys this user may look for. Trying the others would fill the ACL log.
local visible = {}
for _, key in ipairs(ARGV) do
  if redis.acl_check_cmd('EXISTS', key) then
    table.insert(visible, key)
  end
end
return visible
