-- What lies around a lagoon of a given radius. The camera looks along -z, so the near side stays open.
return function(radius)
  local things = {}
  local function put(mesh, degrees, distance, scale, glow)
    local angle = math.rad(degrees)
    things[#things + 1] = {
      mesh = mesh, x = math.sin(angle) * distance, z = -math.cos(angle) * distance,
      turn = degrees * 0.7, scale = scale, glow = glow, afloat = mesh == "lantern",
    }
  end

  for degrees = 0, 345, 15 do put("lantern", degrees, radius + 1.2, 1, 0.7) end
  put("pagoda", -14, radius + 9, 1.25)
  put("lighthouse.voxels", 27, radius + 8, 0.42, 0.1)
  for index, degrees in ipairs { -112, -84, -60, -36, 16, 40, 68, 92, 118 } do
    put("island", degrees, radius + 6 + index % 3 * 1.5, 0.9 + index * 7 % 5 * 0.12)
  end
  for index, degrees in ipairs { -72, -58, -47, -33, -24, -5, 6, 31, 39, 52, 66 } do
    put("peak", degrees, radius + 24 + index * 5 % 4 * 11, 1 + index * 3 % 5 * 0.22)
  end
  return things
end
