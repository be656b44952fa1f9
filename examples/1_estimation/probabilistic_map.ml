# A probabilistic map sends each x to a distribution of y, and so makes a joint distribution.
#
# A function gives one y for each x; a probabilistic map gives a distribution f(y | x). Draw x from
# f(x) and then y from the map, and f(x) is pushed forward to the joint f(x, y) = f(x) f(y | x).
# Forgetting x leaves the distribution of y. Supervised learning goes the other way: from draws of
# the pair back to the map.

let Die = uniform(1..4)

# Toss x coins, and count the heads.
distribution Heads(x) {
  heads ~ binomial(x, 0.5)
  heads
}

distribution Joint {
  x ~ Die
  y ~ Heads(x)
  (x, y)
}

let Marginal = pushforward(Joint, fn(z) = z[2])

print("Roll a four-sided die for x, then toss x coins and count the heads y.")
print(table([
  {x: x, y: y, "f(x)": density(Die, x), "f(y | x)": density(Heads(x), y),
    "f(x, y)": density(Joint, (x, y))}
  for x in 1..4 for y in 0..x
]))
plot(Marginal, x = "heads", title = "The distribution of y alone")

for ((x, y), mass) in outcomes(Joint) {
  assert_close(mass, density(Die, x) * density(Heads(x), y))
  assert_close(density(conditional(Joint, x), y), density(Heads(x), y))
}
assert_close(density(Marginal, 0), (1 / 2 + 1 / 4 + 1 / 8 + 1 / 16) / 4)
assert_close(expectation(Marginal), expectation(Die) / 2)
