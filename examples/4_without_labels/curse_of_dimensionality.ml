# In many dimensions, nothing is near.
#
# Draw points evenly from the unit cube. As the dimension grows, nearly all of them lie close to its
# surface, a box must be nearly as wide as the cube to hold a small share of them, and the nearest
# point is hardly nearer than the farthest. Methods that rely on neighbours then need a number of
# examples that is exponential in the dimension.

let m = 1000

fn measured(d) {
  let points = draw(uniform(0, 1), [m, d])
  let gaps = norm(points - draw(uniform(0, 1), d), axis = 2)
  {
    dimension: d,
    "near the surface": mean(max(abs(points - 0.5), axis = 2) > 0.45),
    "side of a 1% box": 0.01^(1 / d),
    "nearest / farthest": min(gaps) / max(gaps),
  }
}

let rows = map(measured, [1, 2, 5, 10, 20, 50, 100, 200, 500])
print("Of", m, "points in the unit cube: the share within 0.05 of its surface, the side")
print("of a box with 1% of its volume, and their distances from one more point.")
print(table(rows, digits = 2))
plot(rows, x = "dimension", log = "x", title = "The unit cube as its dimension grows")

# The inner cube has the side 0.9. A squared distance is a sum of d independent terms, so its
# spread is a share of its mean that falls like 1 / sqrt(d).
for row in rows { assert_close(row["near the surface"], 1 - 0.9^row.dimension, 0.07) }
assert(rows[2]["nearest / farthest"] < 0.15 and rows[len(rows)]["nearest / farthest"] > 0.75)
