# Every way for rows to reach a hypothesis must stop a bound on those rows, and no other bound.

fn refuses(f, cause) {
  let outcome = attempt(f)
  assert(not outcome.ok, "a bound was given, in spite of: " + cause)
  assert(contains(outcome.error, cause), outcome.error)
}

let xs = linspace(0, 1, 400)
let S = examples(xs, xs > 0.5)
let (train, test) = split(S, 0.5)
let h = erm(Thresholds, zero_one, train)

fn by_table(T) {
  let (inputs, outputs) = (T.x, T.y)
  predictor(real, {0, 1}, fn(x) = outputs[argmin(abs(inputs - x))])
}
algorithm by_mean(T) {
  let centre = mean(T.x)
  hypothesis Near : real -> {0, 1} {
    param side in {-1, 1} = 1
    fn predict(x) = side * (x - centre) > 0
  }
  member(Near)
}

fn reloaded(g) {
  save(g, args[1] + "/model")
  load(args[1] + "/model")
}
let scale = standardize(train)

let learnt = [
  reloaded(h), reloaded(by_mean(train)), pipeline(standardize, erm(Linear, zero_one))(train),
  h, with(h, fit = {}), Thresholds[params(h)], fn(x) = h(x), predictor(real, {0, 1}, h), h.predict,
  erm(Thresholds, zero_one, weighted(train, train.x + 1)), erm(Thresholds, zero_one, examples(train.x, train.y)),
  erm(Thresholds, zero_one, examples(train.x^2, train.y)), erm(Thresholds, zero_one, examples(column(train, 1), column(train, 2) + 0)),
  by_table(train), by_mean(train), member(by_mean(train).class), memorize(train),
  erm(Finite(real, {0, 1}, [h]), zero_one, examples([0.2], [0])), iterates(srm([Intervals], zero_one), train)[1],
]
for g in learnt {
  refuses(fn() = validate(g, zero_one, train), "learned from 200 of these 200 rows")
  refuses(fn() = validate(g, zero_one, S), "learned from 200 of these 400 rows")
  refuses(fn() = validate(g, zero_one, examples(train.x, train.y)), "learned from 200")
  assert(validate(g, zero_one, test).bound > 0)
}

let halves = [examples(S.x[rows], S.y[rows], labels = {0, 1}) for rows in [1..200, 201..400]]
let first = erm(Thresholds, zero_one, halves[1])
refuses(fn() = validate(first, zero_one, S[191..210]), "learned from 10 of these 20 rows")
assert(validate(first, zero_one, halves[2]).bound > 0)

let path = args[1] + "/rows.csv"
write(path, [{x: x, y: threshold(x - 0.5)} for x in xs])
let from_file = erm(Linear, hinge, read(path, label = "y")[1..300], l2 = 0.001)
refuses(fn() = validate(from_file, zero_one, read(path, label = 2)[300..400]), "learned from 1 of")
assert(validate(from_file, zero_one, read(path, label = "y")[301..400]).bound > 0)
assert(certify(from_file, zero_one, read(path, label = "y")[1..300]).bound < 1)

for bound in [certify, validate] {
  refuses(fn() = bound(h, zero_one, weighted(test, test.x + 1)), "weighted")
  refuses(fn() = bound(h, zero_one, test[[1, 2, 1]]), "more than once")
  refuses(fn() = bound(h, zero_one, test[1..0]), "empty")
  refuses(fn() = bound(h, zero_one, test, delta = 1), "delta")
  refuses(fn() = bound(member(Polynomial(1)), squared, test), "bounded loss")
  loss peeking(g, x, y) in interval(0, 1) = (g(x) != y) * (x > test[1][1])
  refuses(fn() = bound(h, peeking, test), "loss must be fixed")
}

let flat = member(Linear(real^1, {0, 1}))
refuses(fn() = certify(flat, zero_one, transform(scale, train)), "transformed by a map")
refuses(fn() = validate(erm(flat.class, zero_one, transform(scale, test)), zero_one, transform(fn(x) = [x], train)), "learned from 200")
refuses(fn() = validate(h, zero_one, sample(empirical(train), 1)), "learned from 1 of")
assert(validate(flat, zero_one, transform(scale, test)).bound > 0)

refuses(fn() = certify(reloaded(by_mean(train)), zero_one, train), "class must be fixed")
refuses(fn() = certify(by_mean(train), zero_one, train), "class must be fixed")
refuses(fn() = certify(erm(by_mean(train).class, zero_one, train), zero_one, train), "class must be fixed")
refuses(fn() = certify(erm(Finite(real, {0, 1}, [h]), zero_one, train), zero_one, train), "class must be fixed")
refuses(fn() = certify(by_table(train), zero_one, train), "class with parameters")
refuses(fn() = certify(memorize(train), zero_one, train), "class with parameters")
refuses(fn() = srm([by_mean(train).class], zero_one, train), "class must be fixed")
assert(certify(by_mean(train), zero_one, test).bound < 1)

# An algorithm may hold rows out of its own sample.
algorithm careful(T) {
  let (own, rest) = split(T, 0.5)
  validate(erm(IntervalUnions(2), zero_one, own), zero_one, rest)
}
assert(careful(S).bound < 0.1)

# A loss that sees the parameters has more labellings than its class.
loss nosy(g, x, y) in interval(0, 1) = sin(g.t * x)^2
refuses(fn() = certify(h, nosy, train), "more of h than h(x)")
assert(certify(h, nosy, train, method = "bits").method == "bits")

# The second class has 1/6 of delta, however its member is passed on.
let band = examples(xs, 0.2 < xs and xs < 0.7)
let chosen = srm([Thresholds, Intervals], zero_one, band)
let fair = certify(erm(Intervals, zero_one, band), zero_one, band, delta = 0.05 / 6).bound
for g in [chosen, with(chosen, fit = {}), Intervals[params(chosen)]] {
  assert_close(certify(g, zero_one, band).bound, fair)
}
refuses(fn() = certify(reloaded(chosen), zero_one, band), "class must be fixed")
print("no leak")
