return {
  goal = "Gather fallen stars before dawn. Every catch in a streak is worth more, with no limit.",
  gem = function(streak) return 25 * streak end,
  gem_color = "#ffe27a",
  streak_seconds = 2.2,
  pearl_seconds = 3,
  sting_seconds = 5,
}
