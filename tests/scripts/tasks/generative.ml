# "a" has mean 1 and variance 1, and "b" has mean 5 and variance 4.
let S = examples([0, 2, 3, 7], ["a", "a", "b", "b"])
let h = naive_bayes(S)
let densities = exp([log_density(normal(1, 1), 3), log_density(normal(5, 2), 3)])
assert_close(probabilities(h, 3), densities / sum(densities), 1e-7)
assert_close(expectation(h.joint(), fn(z) = z[1]), 3, 1e-6)

# The pooled variance is 2.5, so the log odds at x are 4 (x - 3) / 2.5, and the Bayes risk is that of
# two normals 4 apart.
let g = lda(S)
assert_close(probabilities(g, 4)[2], sigmoid(1.6), 1e-8)
assert_close(bayes_risk(zero_one, g.joint()), cdf(normal(0, 1), -2 / sqrt(2.5)), 1e-6)

# With one more count for each: p(red | yes) = 3/4 and p(red | no) = 1/3, under priors of 2 to 1.
let colours = examples([{c: "red"}, {c: "red"}, {c: "blue"}], ["yes", "yes", "no"])
assert_close(probabilities(naive_bayes(colours), {c: "red"}), [2, 9] / 11)
assert_close(probability(naive_bayes(colours).joint(), fn(z) = z[1].c == "red"), 11 / 18)

# A label with no example is never predicted, and a copied column changes nothing.
print(predict(lda(examples([0, 2, 3, 7], ["a", "a", "b", "b"], labels = {"z", "a", "b"})), [-9, 9]))
assert_close(probabilities(lda(examples(transpose([S.x, 2 * S.x]), S.y)), [4, 8])[2], sigmoid(1.6), 1e-5)
print(attempt(fn() = lda(examples([1, 2, 3], [1, 2, 3]))).error)
