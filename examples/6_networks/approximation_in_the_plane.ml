# In the plane, one hidden layer approximates a function as a sum of ridges.
#
# A unit sees only the projection of a point on its weights, so its graph is a ridge. But a
# continuous function on a square is close to a sum of plane waves, by Fourier, and a plane wave is
# a function of one projection, which one layer approximates. Here two waves are enough: sin(pi x)
# sin(pi y) = (cos(pi (x - y)) - cos(pi (x + y))) / 2.

domain Square = interval(-1, 1)^2
fn f(p) = sin(pi * p[1]) * sin(pi * p[2])

network Ridges(units) : Square -> real { input |> dense(units, relu) |> dense(1) }

# n units for each wave. Their constant terms cancel.
fn built(n) {
  let (hidden, output) = approximate(fn(t) = cos(pi * t) / 2, -2, 2, n).layers
  let directions = concat(hidden.W @ [[1, -1]], hidden.W @ [[1, 1]])
  Ridges(2 * n)[concat(flatten(directions), hidden.b, hidden.b, output.W[1], -output.W[1], 0)]
}

let points = vector(grid(-1, 1, 61)^2)
fn greatest_error(h) = max(abs(predict(h, points) - predict(f, points)))

# Each wave is off by at most step^2 (pi^2 / 2) / 8, where the step is 4 / n.
let rows = [
  {units: 2 * n, "greatest error": greatest_error(built(n)), bound: (4 / n)^2 * pi^2 / 8}
  for n in [8, 16, 32, 64]
]
print(table(rows, digits = 3))
plot(built(16), to_scale = true, title = "sin(pi x) sin(pi y) from 32 ridges")

for row in rows { assert(row["greatest error"] <= row.bound) }
