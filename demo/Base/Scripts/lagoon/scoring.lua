-- What things are worth. A mod changes the scoring by shipping only this file.
return {
  goal = "Gather jade before the sun sets. Quick catches build a streak, golden pearls add time, and urchins sting.",
  gem = function(streak) return 10 * math.min(streak, 5) end,
  gem_color = "#8dffc4",
  streak_seconds = 2.2,
  pearl_seconds = 3,
  sting_seconds = 3,
}
