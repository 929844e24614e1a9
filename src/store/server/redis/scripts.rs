//! The Lua scripts. `KEYS[1]` is the namespace's hash, whose fields hold `VERSION VALUE`.

/// Takes the name, the expected version or nothing, and the new field. Returns whether it wrote.
pub(super) const SWAP: &str = "
    local held = redis.call('HGET', KEYS[1], ARGV[1])
    if (held and string.sub(held, 1, 32) or '') ~= ARGV[2] then return 0 end
    redis.call('HSET', KEYS[1], ARGV[1], ARGV[3])
    return 1";

/// Lua's numbers are doubles, which are exact up to here.
pub(super) const LARGEST_EXACT: u64 = (1 << 53) - 1;

/// Takes the name, version, amount, floor, and a limit of at most [`LARGEST_EXACT`]. Returns the
/// last count, or nil if it wrote nothing.
///
/// `%d` is faster than `%.0f`, but on some servers it holds only 32 bits.
pub(super) const ADD: &str = "
local call, hash, name, fresh = redis.call, KEYS[1], ARGV[1], ARGV[2]
local last, held = ARGV[4] + 0, call('HGET', hash, name)
if held then
  local version, count = held:match('^([0-9a-f]+) v1 last=(%d+)$')
  if not count or #version ~= 32 or version == fresh then return end
  count = count + 0
  if count > last then last = count end
end
local sum = last + ARGV[3]
if sum > ARGV[5] + 0 then return end
call('HSET', hash, name, fresh .. (sum < 2^31 and ' v1 last=%d' or ' v1 last=%.0f'):format(sum))
return last";
