# A firm learns to rate applicants from three marks, by trying every rule of a finite class.
#
# A learning problem has five parts: a domain, labels, a class of hypotheses, a loss and a sample.
# Here the firm believes that a rating is a weighted mean of the marks, doubled, and allows each
# weight five values. It takes the rule that best matches how its past hires turned out.

domain Applicant = {maths: 1..5, programming: 1..5, writing: 1..5}
labels Rating = 1..10

hypothesis Rules : Applicant -> Rating {
  param weights in (1..5)^3
  fn predict(x) = floor(2 * dot(weights, x) / sum(weights))
}

loss points_off(h, x, y) in interval(0, 9) = abs(h(x) - y)

# What the firm does not know: one rule is right, but for a point of luck either way.
let truth = member(Rules, weights = [2, 5, 1])
distribution Hires {
  x ~ uniform(Applicant)
  luck ~ categorical([0.1, 0.8, 0.1], [-1, 0, 1])
  (x, clamp(truth(x) + luck, 1, 10))
}

let S = sample(Hires, 200)
let h = erm(Rules, points_off, S)

print(format("There are 10^{} ways to rate the {} possible applicants, but only {} choices of weights.",
  size(Applicant), size(Applicant), size(Rules)))
print(format("The best of them on {} past hires has the weights {}.", len(S), h.weights))
print(table([with(x, outcome = y, rated = h(x)) for (x, y) in S[1..6]]))
print(format("It is off by {:.3f} points on past hires, and will be by {:.3f} on future ones.",
  risk(h, points_off, S), risk(h, points_off, Hires)))

assert(all([risk(h, points_off, S) <= risk(rule, points_off, S) for rule in Rules]))
assert_close(risk(h, points_off, Hires), bayes_risk(points_off, Hires))
