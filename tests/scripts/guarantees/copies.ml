# Copies of the rows that were learned from are not held out, though they come from another source.
fn is_given(f) {
  let outcome = attempt(f)
  assert(outcome.ok or contains(outcome.error, "copies") or contains(outcome.error, "fixed in advance"), outcome.error)
  outcome.ok
}

let (X, Y) = (draw(uniform(0, 1), [600, 2]), draw(bernoulli(0.5), 600))
fn rows(range) = examples(X[range], Y[range])
let h = knn(1, rows(1..400))
print([is_given(fn() = validate(h, zero_one, rows(range))) for range in [1..399, 251..400, 201..600, 401..600]])

let S = rows(1..40)
let rebuilt = examples(reverse([x for (x, _) in S]), reverse([y for (_, y) in S]))
hypothesis Bumps : real^2 -> {0, 1} {
  let centres = S.x
  param w in real
  fn score(x) = w * sum((centres[1] - x)^2)
}
print(is_given(fn() = validate(knn(1, S), zero_one, rebuilt)), is_given(fn() = certify(member(Bumps), zero_one, rebuilt)))

let iris = dataset("iris")
let (_, part) = split(iris, 0.7)
print(is_given(fn() = validate(lda(iris), zero_one, examples([x for (x, _) in part], [y for (_, y) in part]))))

# Independent draws from few values are often equal, and are no copies.
for values in [2, 30, 300, 3000] {
  distribution Few { x ~ uniform(1..values); y ~ bernoulli(0.5); (x, y) }
  for (m, n) in [(100, 100), (1000, 30), (30, 1000)] {
    assert(all(repeat(10, fn() = is_given(fn() = validate(erm(Thresholds, zero_one, sample(Few, m)), zero_one, sample(Few, n))))))
  }
}
