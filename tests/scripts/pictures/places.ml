# Marks stand where arithmetic puts them: the boundary at x = 2, bars of 1/4 and 3/4, a straight
# line for a power law, the spike among many points, and the leaves 2, 1, 3 under heights 1 and 4.
let S = examples([[0, 0], [1, 4], [3, 0], [4, 4]], ["left", "left", "right", "right"])
plot(S, predictor(real^2, {"right", "left"}, fn(x) = if x[1] > 2 { "right" } else { "left" }))
plot(weighted(examples([1, 2]), [1, 3]))
plot([{m: 10^i, gap: 10^-i} for i in 0..3], log = "xy", title = "A power law")
plot((vector(1..50000) == 20000) + 0)
plot({heights: [1, 4], merges: [(1, 3), (2, 4)]})
plot([[0, 1], [2, 3]])
