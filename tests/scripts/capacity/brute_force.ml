# Random classes, against the definitions.
seed(7)
let B = {0, 1}
fn distinct_rows(table, columns) = len(unique([row[columns] for row in table]))
fn subsets(n) = [[i for i in 1..n if floor(bits / 2^(i - 1)) % 2 == 1] for bits in 1..2^n - 1]

hypothesis Table(T) : 1..shape(T)[2] -> B {
  param row in 1..len(T)
  fn predict(x) = T[row, x]
}
var seen = []
for trial in 1..40 {
  let n = 1 + trial % 7
  let T = draw(bernoulli(0.2 + trial % 4 / 10), [1 + 3 * trial, n])
  let H = Table(T)
  var dimension = 0
  for points in subsets(n) {
    let count = distinct_rows(T, points)
    if count == 2^len(points) { dimension = max(dimension, len(points)) }
    if draw(bernoulli(0.1)) == 1 {
      assert(growth(H, points) == count and shatters(H, points) == (count == 2^len(points)))
    }
  }
  let bounds = vc_bounds(H)
  assert(bounds.lower == dimension and bounds.upper == dimension)
  assert(dimension == 0 or distinct_rows(T, bounds.witness) == 2^dimension)
  seen = push(seen, dimension)
}
assert(len(unique(seen)) >= 4)

# On whole points, whole and half corners give every box.
for trial in 1..5 {
  let points = draw(uniform(1..3), [6, 2])
  let labels = [[all(low <= x and x <= high) for x in points] for (low, high) in (1..4)^2 * (1..3)^2]
  assert(growth(Boxes(2), points) == len(unique(labels)))
}

# No proved bound may fall below what some members of a random formula are seen to do.
let steps = [
  fn(a, b) = a + b, fn(a, b) = a - b, fn(a, b) = a * b, fn(a, b) = max(a, b), fn(a, b) = min(a, b),
  fn(a, b) = abs(a) - b, fn(a, b) = threshold(a - b), fn(a, b) = sign(a) * b, fn(a, b) = a / (1 + b^2),
  fn(a, b) = if a <= b { a + 1 } else { -b }, fn(a, b) = (a < 1 and b > 0) + 0, fn(a, b) = relu(a) + b
]
hypothesis Program(moves, W) : real -> B {
  param w in W^2
  fn score(x) {
    var values = [x, w[1], w[2], x]
    for move in moves {
      values = push(values, steps[move[1]](values[len(values) + 1 - move[2]], values[len(values) + 1 - move[3]]))
    }
    values[len(values)]
  }
}
let points = examples(linspace(-3, 3, 25))
for trial in 1..150 {
  let moves = [[draw(uniform(1..len(steps))), draw(uniform(1..2)), draw(uniform(1..4))] for _ in 0..1 + trial % 4]
  let H = Program(moves, if trial % 3 == 0 { interval(-4, 4) } else { real })
  let labels = [predict(H[w], points) for w in draw(uniform(-16..16), [150, 2]) / 4]
  for m in [1, 2, 3, 4, 25] {
    let columns = round(linspace(3, 22, m))
    assert(log(distinct_rows(labels, columns)) <= growth_bound(H, m).value, text(moves))
  }
}
print("done")
