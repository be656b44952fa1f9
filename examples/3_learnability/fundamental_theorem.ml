# The fundamental theorem: a class can be learned if and only if its VC dimension is finite.
#
# For two labels and the zero-one loss, these are the same: the VC dimension is finite; empirical
# risks converge to true ones uniformly over the class; minimising the empirical risk learns it;
# something learns it. The number of parameters is not the point. Thresholds and waves have one
# each, but a wave can give the points 1/2, 1/4, 1/8, ... any labels at all.

hypothesis Waves : real -> {0, 1} {
  param w in real
  fn predict(x) = sin(w * x) > 0
}

# The binary digits of w / pi spell out the labels of the points 2^-i.
algorithm fit_wave(S) {
  member(Waves, w = pi * (1 + sum([1 / x for (x, y) in unique(S) if y == 0])))
}

# A problem on 2 m of those points, whose labels come from a member of the class, picked at random.
fn mean_risk(learner, random_labels, m) = mean(repeat(200, fn() {
  let points = 2^-vector(1..2 * m)
  let world = examples(points, random_labels(points), real, {0, 1})
  risk(learner(sample(empirical(world), m)), zero_one, world)
}))

fn by_a_threshold(points) = points > draw(uniform(points))
fn by_a_wave(points) = draw(bernoulli(0.5), len(points))

let rows = [{
  examples: m,
  thresholds: mean_risk(erm(Thresholds, zero_one), by_a_threshold, m),
  waves: mean_risk(fit_wave(), by_a_wave, m),
} for m in [2, 4, 8, 12, 16, 20]]

print("Both learners fit their samples perfectly. Their mean true risks:")
print(table(rows, digits = 3))
plot(rows, y_range = [0, 0.4], title = "For waves, no number of examples is enough for every problem")

let hard = examples(2^-vector(1..40), draw(bernoulli(0.5), 40))
assert(vc_dim(Thresholds) == 1 and risk(fit_wave(hard), zero_one, hard) == 0)
for row in rows {
  let m = row.examples
  assert(row.thresholds <= 2 / (m + 1))
  # No learner does better than a coin on the points that all m draws missed.
  assert_close(row.waves, (1 - 1 / (2 * m))^m / 2, tolerance = 0.07)
}
