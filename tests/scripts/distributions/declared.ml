# Declared distributions: exact sums, conditions, and what is drawn from them.
distribution Dice {
  a ~ uniform(1..6)
  b ~ uniform(1..6)
  a + b
}
assert_close(probability(Dice, fn(s) = s == 7), 1 / 6)
assert(estimate(Dice, identity).method == "exact")
assert_close(expectation(given(Dice, fn(s) = s >= 11)), 34 / 3)
assert_close([mass for (_, mass) in outcomes(pushforward(Dice, fn(s) = s % 2))], [0.5, 0.5])
assert_close(log_density(Dice, 2), -log(36))
assert(quantile(Dice, 0.5) == 7)
assert_close(cdf(Dice, [1, 3]), [0, 1 / 12])

# A draw in one arm, with a parameter that is wrong in the other.
distribution Arms(p) {
  k ~ categorical([p, 1 - p], ["flat", "round"])
  let width = if k == "flat" { -1 } else { 2 }
  if k == "flat" { 10 } else { z ~ normal(0, width); z^2 }
}
assert_close(expectation(Arms(0.25)), 2.5 + 3)
print(Arms(0.25), Dice, kind(Dice), normal(1, 2).sd)

# A loop whose length is drawn cannot be compiled, but is still summed.
distribution Heads {
  n ~ uniform(1..4)
  var heads = 0
  while heads < n and draw(bernoulli(0.5)) == 1 { heads += 1 }
  heads
}
assert(estimate(Heads, identity).method == "exact")
assert_close(expectation(Heads), (1 / 2 + 3 / 4 + 7 / 8 + 15 / 16) / 4)
assert(abs(mean(sample(Heads, 20000).x) - 49 / 64) < 0.03)

# A declaration takes a variable at its value then.
var centre = 1
distribution Fixed { z ~ normal(centre, 1); z }
centre = 5
assert_close(expectation(Fixed), 1)

distribution Labelled {
  age ~ uniform(18..99)
  city ~ uniform({"Kiel", "Hanoi"})
  ({age: age, city: city}, if age > 50 { "old" } else { "young" })
}
let S = sample(Labelled, 100)
print(S.domain, S.labels, outcomes(conditional(Labelled, {age: 60, city: "Kiel"})))

seed(3)
let first = sample(Labelled, 50).x
seed(3)
assert(same(first, sample(Labelled, 50).x) and not same(first, sample(Labelled, 50).x))

let E = empirical(weighted(examples([1, 2], [0, 1]), [3, 1]))
assert_close(risk(fn(x) = 0, zero_one, E), 0.25)
assert(abs(mean(sample(E, 20000).y) - 0.25) < 0.015)
assert(all(sample(given(normal(0, 1), fn(z) = z > 2), 100).x > 2))
assert(same(shape(draw(multinormal([0, 0], eye(2)), [4, 3])), [4, 3, 2]))

distribution Either {
  k ~ bernoulli(0.25)
  y ~ if k == 1 { normal(0, 1) } else { laplace(2, 1) }
  y
}
assert_close(expectation(Either), 1.5)
assert(not attempt(fn() = draw(conditional(Labelled, {age: 5, city: "Kiel"}))).ok)
