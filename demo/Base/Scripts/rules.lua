-- What the page calls. It keeps the round and hands it in, so an edit here takes effect in the middle of a game.
local lagoon = require "lagoon"
local scoring = require "lagoon.scoring"

-- A slow frame is played as several steps, so that the boat never jumps over a gem.
local LONGEST_STEP = 1 / 30
local rules = { goal = scoring.goal, new = lagoon.new }

function rules.scenery(settings)
  return require "lagoon.scenery"(tonumber(settings.lagoon.radius))
end

local function things_of(round, settings, time)
  local boat = round.boat
  local flash = round.clock < round.safe_until and round.seconds > 0 and 0.5 + 0.5 * math.sin(time * 14) or 0
  local things = {
    { mesh = "boat", x = boat.x, z = boat.z, turn = boat.turn, lean = boat.lean, scale = 1.2, glow = 0.35 + flash, afloat = true },
  }
  for index, gem in ipairs(round.gems) do
    things[#things + 1] = {
      mesh = gem.pearl and "pearl" or "gem", x = gem.x, y = 0.95 + 0.18 * math.sin(time * 2.4 + index), z = gem.z,
      turn = time * 1.6 + index, scale = 1.15 * math.min(1, (round.clock - gem.born) * 4), glow = 0.4, afloat = true,
    }
  end
  for index, urchin in ipairs(lagoon.urchins(round, settings)) do
    things[#things + 1] = {
      mesh = "urchin", x = urchin.x, y = 0.3, z = urchin.z, turn = time * 0.7 + index, lean = time * 0.5, afloat = true,
    }
  end
  return things
end

function rules.frame(round, input, settings)
  local events = {}
  local steps = math.ceil(input.seconds / LONGEST_STEP)
  for _ = 1, steps do
    if round.seconds > 0 then lagoon.step(round, input.keys, input.seconds / steps, settings, events) end
  end
  return { round = round, events = events, things = things_of(round, settings, input.time) }
end

return rules
