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
pub(super) const ADD: &str = "
local last, held = ARGV[4] + 0, redis.call('HGET', KEYS[1], ARGV[1])
if held then
  local version, count = held:match('^([0-9a-f]+) v1 last=(%d+)$')
  if not count or #version ~= 32 or version == ARGV[2] then return end
  last = math.max(last, count)
end
local sum = last + ARGV[3]
if sum > ARGV[5] + 0 then return end
redis.call('HSET', KEYS[1], ARGV[1], ('%s v1 last=%.0f'):format(ARGV[2], sum))
return last";

/// The record in which generators note a quarantine, and the incarnation that it was for.
pub(super) const HOLD_RECORD: &str = "hold";

/// Takes a fresh version and the server's failover mark, and returns the `hold` field.
///
/// If the mark is new, it first removes the incarnation from that record. The next generator to
/// read it, of any release, then starts one quarantine and writes the incarnation back.
pub(super) const READ_HOLD: &str = "
local hold, seen = redis.call('HGET', KEYS[1], 'hold'), redis.call('HGET', KEYS[1], 'failover')
if seen and seen:sub(34) == ARGV[2] then return hold end
local value = hold and hold:match('^%x+( v1 until=%d+)')
if value then
  hold = ARGV[1] .. value
  redis.call('HSET', KEYS[1], 'hold', hold)
end
redis.call('HSET', KEYS[1], 'failover', ARGV[1] .. ' ' .. ARGV[2])
return hold";
