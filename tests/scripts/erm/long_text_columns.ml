# A product with a long one-hot vector is a gather. It must fit as the dense features do.
let n = 270
let codes = [i * 7 % n for i in 1..300]
let points = [{size: sin(i), id: format("u{}", codes[i]), shop: ["a", "b"][i % 2 + 1]} for i in 1..300]
let s = sin(vector(1..300)) + cos(vector(codes)) + 0.3 * sin(vector(1..300)^2)
for (L, ys, Y) in [(squared, s, real), (hinge, s > 0, {false, true}), (hinge, (s > 0) + (s > 1), 0..2)] {
  let S = examples(points, ys, labels = Y)
  let dense = examples([features(S.domain, x) for x in points], ys, labels = Y)
  let h = erm(Linear, L, S, l2 = 0.01)
  let twin = class_for(Linear, dense)[params(h)]
  assert_close(h.fit.objective, erm(Linear, L, dense, l2 = 0.01).fit.objective, 1e-7)
  assert_close(predict(h, S), predict(twin, dense))
  assert_close(risk(h, L, S), risk(twin, L, dense))
}

# With a weight for each value, the prediction is the mean of that value's labels.
let m = 20000
let pairs = examples([format("u{}", i % (m / 2)) for i in 1..m], vector(1..m))
assert_close(predict(erm(Linear, squared, pairs), pairs)[1..3], [1, 2, 3] + m / 4)

# A position that is no whole number in the range is hot nowhere.
hypothesis Lookup : real -> real {
  param w in real^300
  fn predict(x) = w @ (x == vector(1..300))
}
print(predict(Lookup[10 * vector(1..300)], [0, 1, 2.5, 300, 301]))

# Raw timestamps beside the text: steps on one example at a time reach the optimum of the program.
let stamped = examples([{when: 1.7e9 + 3600 * i, id: points[i].id} for i in 1..300], s + vector(1..300) / 100)
let stepwise = erm(Linear, absolute, stamped, l2 = 0.01, iterations = 200).fit
hypothesis Bounded : stamped.domain -> real {
  param w in ball(271, 1000)
  bias b in real
  fn predict(x) = w @ features(stamped.domain, x) + b
}
let program = erm(Bounded, absolute, stamped, l2 = 0.01).fit
assert_close(stepwise.objective, program.objective, 1e-7)
print(stepwise.solver, stepwise.exact, program.solver)

# A penalty that holds every weight at 0 leaves the bias to find the median.
let faint = examples(1e-12 * sin(outer(vector(1..101), vector(1..210))), vector(1..101)^2)
assert_close(erm(Linear, absolute, faint, l2 = 1).b, 51^2, 1e-6)
