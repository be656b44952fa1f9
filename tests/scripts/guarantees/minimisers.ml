# Each classic class's minimiser against exhaustive search, on small samples full of ties.

fn pick(n) = shuffle(vector(1..n))[1]
fn picks(m, n) = [pick(n) for _ in 1..m]
fn weigh(S) = if pick(2) == 1 { S } else { weighted(S, picks(len(S), 9) / 7) }
fn noisy(xs) = weigh(examples(xs, picks(len(xs), 2) - 1, labels = {0, 1}))

# `tables` has a row of predictions on S for each member that can matter.
fn check(H, S, tables) {
  let h = erm(H, zero_one, S)
  assert(h.fit.exact)
  assert_close(risk(h, zero_one, S), min((tables != S.y) @ S.weights) / sum(S.weights), 1e-12)
}

let subsets = vector({0, 1}^7)
let pieces = sum(subsets > concat(zeros([128, 1]), subsets[:, 1..6], axis = 2), axis = 2)
for trial in 1..150 {
  let S = noisy(picks(pick(25), 7))
  check(Thresholds, S, [S.x > t for t in 0..7])
  check(Intervals, S, subsets[pieces <= 1][:, S.x])
  for k in 1..4 { check(IntervalUnions(k), S, subsets[pieces <= k][:, S.x]) }
  check(AllFunctions(1..7), S, subsets[:, S.x])
}

for trial in 1..40 {
  let d = pick(3)
  let S = noisy([picks(d, 3) for _ in 1..pick(30)])
  check(Boxes(d), S, [all(low <= S.x and S.x <= high, axis = 2) for (low, high) in (1..3)^d * (0..3)^d])
}

for trial in 1..40 {
  let d = pick(4)
  let S = noisy([picks(d, 2) - 1 for _ in 1..pick(30)])
  check(Conjunctions(d), S, [predict(h, S) for h in Conjunctions(d)])
}

for trial in 1..60 {
  let (m, labels) = (pick(20), 1 + pick(3))
  let S = weigh(examples([picks(3, 4) for _ in 1..m], picks(m, labels), labels = 1..labels))
  let stumps = (1..3) * (0..4) * (1..labels) * (1..labels)
  check(Stumps(real^3, 1..labels), S, [where(S.x[:, j] > t, a, b) for (j, t, a, b) in stumps])
}

for count in [5, 300] {
  let S = noisy(picks(30, 400))
  let functions = [fn(x) = x % k < k / 2 for k in 1..count]
  check(Finite(real, {0, 1}, functions), S, [map(f, S.x) for f in functions])
}

# Neighbouring doubles have no number between them.
let close = examples([1, 1 + 2^-52, 1 + 2^-51], [0, 1, 0])
print(risk(erm(Intervals, zero_one, close), zero_one, close))
print(risk(erm(Thresholds, zero_one, close[1..2]), zero_one, close[1..2]))

# The class's order of labels and columns governs, and texts are one-hot.
let people = examples([{age: 30, city: "Kiel"}, {age: 30, city: "Hanoi"}], ["no", "yes"])
let stump = erm(Stumps({city: {"Kiel", "Hanoi"}, age: real}, {"yes", "no"}), zero_one, people)
print(stump.feature, predict(stump, people))

# Other losses go to the general solvers.
print(erm(Thresholds, squared, close[1..2]).fit.solver != "the class's own minimize")

let memory = memorize(examples([1, 2, 1], ["a", "b", "b"]), "b")
print(memory(1), memory(2), memory(3))

# A minimize that has only a candidate says so, and a sample size then names it as an assumption.
hypothesis Hasty : real -> {0, 1} {
  param t in 1..4
  fn predict(x) = x > t
  fn minimize(L, S) = ({t: 2}, false)
}
let hasty = erm(Hasty, zero_one, close)
print(hasty.t, hasty.fit.exact)
sample_complexity(Hasty, zero_one, 0.1)
