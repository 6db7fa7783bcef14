-- One round of the game: a plain table, and the step that moves it on.
local scoring = require "lagoon.scoring"

local REACH, STING_REACH = 1.6, 1.35
local PEARL_EVERY = 9
local lagoon = {}

local function distance(a, b)
  return math.sqrt((a.x - b.x) ^ 2 + (a.z - b.z) ^ 2)
end

-- Somewhere in the lagoon, and not under the boat.
local function open_water(round, settings)
  local spot
  for _ = 1, 20 do
    local angle, reach = math.random() * 2 * math.pi, math.sqrt(math.random()) * (settings.lagoon.radius - 2)
    spot = { x = math.sin(angle) * reach, z = math.cos(angle) * reach, born = round.clock }
    if distance(spot, round.boat) > 5 then break end
  end
  return spot
end

function lagoon.new(settings)
  local round = {
    clock = 0.0, seconds = tonumber(settings.game.seconds), score = 0, caught = 0, streak = 0, streak_ends = 0, safe_until = 0,
    boat = { x = 0.0, z = 8.0, dx = 0.0, dz = 0.0, turn = 0.0, lean = 0.0 }, gems = {},
  }
  -- The first gems lie dead ahead, to show what to do.
  for index = 1, tonumber(settings.lagoon.gems) do
    round.gems[index] = index <= 3 and { x = 0.0, z = 6.0 - index * 4 } or open_water(round, settings)
    round.gems[index].born = -1
  end
  return round
end

local function sail(boat, keys, seconds, settings)
  local push = math.max(1, math.sqrt(keys.x ^ 2 + keys.z ^ 2))
  local grip = 1 - math.exp(-settings.boat.grip * seconds)
  boat.dx = boat.dx + (keys.x / push * settings.boat.speed - boat.dx) * grip
  boat.dz = boat.dz + (keys.z / push * settings.boat.speed - boat.dz) * grip
  boat.x, boat.z = boat.x + boat.dx * seconds, boat.z + boat.dz * seconds

  local beyond = distance(boat, { x = 0, z = 0 }) / settings.lagoon.radius
  if beyond > 1 then boat.x, boat.z = boat.x / beyond, boat.z / beyond end

  local swing = 0
  if boat.dx ^ 2 + boat.dz ^ 2 > 0.3 then
    swing = (math.atan(-boat.dx, -boat.dz) - boat.turn + math.pi) % (2 * math.pi) - math.pi
  end
  boat.turn = boat.turn + swing * math.min(1, 10 * seconds)
  boat.lean = boat.lean + (-swing * 0.7 - boat.lean) * math.min(1, 6 * seconds)
end

local function gather(round, settings, events)
  if round.clock > round.streak_ends then round.streak = 0 end
  for index, gem in ipairs(round.gems) do
    if distance(gem, round.boat) < REACH then
      round.caught, round.streak = round.caught + 1, round.streak + 1
      round.streak_ends = round.clock + scoring.streak_seconds
      local points = scoring.gem(round.streak)
      round.score = round.score + points
      -- Each catch of a streak rings one note higher on a pentatonic scale.
      local note = ({ 0, 2, 4, 7, 9, 12 })[math.min(round.streak, 6)]
      local event = { x = gem.x, z = gem.z, text = "+" .. points, color = scoring.gem_color, sound = "chime", note = note }
      if gem.pearl then
        round.seconds = round.seconds + scoring.pearl_seconds
        event.text, event.color, event.sound, event.note = "+" .. scoring.pearl_seconds .. " s", "#ffe070", "fanfare", 0
      end
      events[#events + 1] = event
      round.gems[index] = open_water(round, settings)
      round.gems[index].pearl = round.caught % PEARL_EVERY == 0
    end
  end
end

-- Urchins circle the middle on rings of their own, in alternate directions, and start clear of the first gems.
function lagoon.urchins(round, settings)
  local urchins, count = {}, tonumber(settings.lagoon.urchins)
  for index = 1, count do
    local ring, way = 3 + (settings.lagoon.radius - 4) * index / count, index % 2 * 2 - 1
    local angle = way * (0.7 + index % 3 * 0.5 + (round.clock + round.clock ^ 2 / 90) * 1.7 / ring)
    urchins[index] = { x = math.sin(angle) * ring, z = -math.cos(angle) * ring }
  end
  return urchins
end

local function sting(round, settings, events)
  local boat = round.boat
  for _, urchin in ipairs(lagoon.urchins(round, settings)) do
    local gap = math.max(distance(urchin, boat), 0.01)
    if gap < STING_REACH and round.clock >= round.safe_until then
      boat.dx, boat.dz = (boat.x - urchin.x) / gap * 14, (boat.z - urchin.z) / gap * 14
      round.seconds, round.streak, round.safe_until = round.seconds - scoring.sting_seconds, 0, round.clock + 1.5
      local text = "−" .. scoring.sting_seconds .. " s"
      events[#events + 1] = { x = urchin.x, z = urchin.z, text = text, color = "#ff8fcb", sound = "thud" }
    end
  end
end

function lagoon.step(round, keys, seconds, settings, events)
  round.clock, round.seconds = round.clock + seconds, round.seconds - seconds
  sail(round.boat, keys, seconds, settings)
  gather(round, settings, events)
  sting(round, settings, events)
  round.seconds = math.max(0, round.seconds)
end

return lagoon
