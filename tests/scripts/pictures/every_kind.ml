# Each kind of thing, and the awkward cases of each, can be drawn in a file.
let penguins = complete(dataset("penguins"))
let faithful = dataset("faithful")
distribution Two { y ~ bernoulli(0.5); x ~ normal(2 * y - 1, 1); (x, y) }
let line = examples([0, 1, 2], [1, 3, 2])
let kinds = [
  [penguins, erm(Linear, cross_entropy, penguins, l2 = 0.1)],
  [dataset("penguins"), dataset("penguins")[1..9]],
  [faithful, erm(Gaussian, neg_log_likelihood, faithful)],
  [examples([[0, 0], [1, 2]], [0.5, 7], labels = real), fn(x) = x[1] * x[2]],
  [predictor(ball(2), {"in", "out"}, fn(x) = if x[1] > 0 { "in" } else { "out" }), fn(x) = x[2] > 0],
  [line, [erm(Polynomial(d), squared, line) for d in 0..2]],
  [predictor({"a", "b"}, real, fn(x) = if x == "a" { 1 } else { 2 }), predictor(1..3, real, sqrt)],
  [normal(0, 1), pushforward(normal(0, 1), exp)],
  [empirical(examples(linspace(0, 1, 3000))), mixture([1, 1], [normal(0, 1), poisson(3)])],
  [poisson(3), bernoulli(0.5)],
  [multinormal([0, 0], eye(2)), Two],
  [examples(["a", "b", "a"]), categorical([1, 2], ["b", "a"])],
  [[5], [nan, inf]],
  [[true, false], [(1, 2), (0, 1), (3, 1)]],
  [[[1, nan], [-1, 2]], log],
  [[[7]], [{m: 1, risk: nil}, {m: 2, risk: 1}]],
  [{heights: [], merges: []}, linkage(distances(line))],
]
for (a, b) in kinds {
  let first = attempt(fn() = plot(a, to = args[1] + "/first.svg"))
  let both = attempt(fn() = plot(a, b, to = args[1] + "/both.svg"))
  if not (first.ok and both.ok) { print(first.error, both.error) }
}
print(len(kinds), "drawn")

# A picture takes none of the script's random numbers.
seed(1)
let expected = draw(normal(0, 1))
seed(1)
plot(normal(0, 1), to = args[1] + "/normal.svg")
print(draw(normal(0, 1)) == expected)
