# Classification estimates a function with finitely many values, and counts its mistakes.
#
# Where two kinds overlap, no rule is always right. The best, Bayes's rule, names the kind that is
# likelier at x. For two equally common normal clouds of unit spread whose centres are d apart, it
# is the line halfway between them, and it errs with probability Phi(-d / 2). A learner that has
# only a sample comes close to that line.

labels Fish = {"bass", "salmon"}
let centre = [1, 0.5]

distribution Catch {
  fish ~ uniform(Fish)
  x ~ normal(if fish == "salmon" { centre } else { -centre }, 1)
  (x, fish)
}

hypothesis Halfplanes : real^2 -> Fish {
  param w in real^2
  bias b in real
  fn score(x) = dot(w, x) + b
}

# The count of mistakes has no slope to follow, so we minimise a smooth loss in its place.
let S = sample(Catch, 300)
let h = erm(Halfplanes, cross_entropy, S)
let bayes = member(Halfplanes, w = centre, b = 0)
let (learned, least) = (risk(h, zero_one, Catch), risk(bayes, zero_one, Catch))

print(format("The line learned from {} fish is wrong on {:.2%} of all fish.", len(S), learned))
print(format("Bayes's rule is wrong on {:.2%}, and no rule does better.", least))
plot(S, h, title = "Two kinds of fish, and the learned line")

assert_close(least, cdf(normal(0, 1), -norm(centre)), tolerance = 1e-6)
assert(least <= learned < least + 0.02)
