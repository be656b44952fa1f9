# Every learner of the library, on the samples that trip learners up. Each must give the right answer
# or an error that names the cause. Only what is wrong is printed.

fn learner(name, A, labels = "two", exact = true) = {name: name, A: A, labels: labels, exact: exact}
fn net(S) {
  network Net : S.domain -> S.labels { input |> dense(3, tanh) |> dense(1) }
  Net
}
# `exact` says that a weight of 2 gives what the row twice does, and not only on average.
let learners = [
  learner("least squares", erm(Linear, squared), "real"),
  learner("median", erm(Linear, absolute, l2 = 0.01), "real"),
  learner("logistic", erm(Linear, cross_entropy, l2 = 0.1)),
  learner("hinge", erm(Linear, hinge, l2 = 0.1)),
  learner("stumps", erm(Stumps, zero_one)),
  learner("gradient descent", pipeline(standardize, gradient_descent(Linear, cross_entropy, rate = 0.5, steps = 30))),
  learner("sgd", pipeline(standardize, sgd(Linear, cross_entropy, epochs = 3)), exact = false),
  learner("adam", pipeline(standardize, fn(S) = adam(net(S), cross_entropy, S, epochs = 3)), exact = false),
  learner("natural gradient", pipeline(standardize, natural_gradient(Linear, squared, epochs = 3)), "real", exact = false),
  learner("perceptron", pipeline(standardize, perceptron(Linear, epochs = 5))),
  learner("naive Bayes", naive_bayes),
  learner("lda", lda),
  learner("adaboost", adaboost(Stumps, rounds = 4)),
  learner("knn", knn(3)),
  learner("knn regression", knn(3), "real"),
  learner("tree", tree(depth = 2)),
  learner("regression tree", tree(depth = 2), "real"),
  learner("kernel ridge", kernel_ridge(rbf(1), l2 = 0.01), "real"),
  learner("kernel svm", kernel_svm(rbf(1), l2 = 0.01)),
  learner("rank", rank(Linear, l2 = 0.1), "real"),
  learner("standardize", standardize),
  learner("k-means", kmeans(2), exact = false),
  learner("pca", pca(1)),
  learner("ica", ica(1)),
  learner("Gaussian", erm(Gaussian, neg_log_likelihood)),
  learner("em", fn(S) = em(GaussianMixture(S.domain, 2), S), exact = false),
  learner("kde", kde),
]

let xs = [[sin(i) + (i % 2), cos(3 * i)] for i in 1..24]
fn sample_for(entry, rows) {
  let positions = vector(1..len(rows))
  if entry.labels == "real" { return examples(rows, positions % 2 + sin(positions) / 3, labels = real) }
  examples(rows, positions % 2, labels = {0, 1})
}

# What a hypothesis says of each example, as numbers.
fn outputs(h, S) = if h.labels == nil { losses(h, neg_log_likelihood, S) } else { predict(h, S) + 0 }
fn close(a, b, tolerance) = attempt(fn() = assert_close(a, b, tolerance)).ok

var checks = 0
fn expect(entry, case, holds, detail = "") {
  checks += 1
  if not holds { print(entry.name, "on", case, "is wrong:", detail) }
}

fn expect_error(entry, case, S, word) {
  let run = attempt(fn() = entry.A(S))
  expect(entry, case, not run.ok and contains(run.error, word), run.error)
}

# A degenerate sample gives finite outputs, or an error that uses one of these words.
fn expect_sound(entry, case, S, words = []) {
  let run = attempt(fn() = outputs(entry.A(S), S))
  expect(entry, case, if run.ok { all(abs(run.value) < inf) } else { any([contains(run.error, word) for word in words]) }, run.error)
  run.value
}

for entry in learners {
  let S = sample_for(entry, xs)
  fn fitted(T) { seed(1); entry.A(T) }
  let h = fitted(S)
  let usual = outputs(h, S)

  expect_error(entry, "an empty sample", S[1..0], "empty")
  expect_error(entry, "a missing cell", sample_for(entry, push(xs, [nan, 1])), "row 25")
  expect_sound(entry, "one row", S[1..1], ["only 1", "example", "labels are the same", "varies"])
  expect_sound(entry, "one feature", sample_for(entry, xs[:, 1]))
  expect_sound(entry, "a constant column", sample_for(entry, [push(x, 14.62) for x in xs]))
  let alike = expect_sound(entry, "one label", examples(xs, ones(24), labels = S.labels), ["labels are the same"])
  if h.labels == {0, 1} and entry.exact { expect(entry, "one label", all(alike == 1), alike) }

  expect(entry, "the same seed", same(params(fitted(S)), params(h)))
  expect(entry, "one thread", same(repeat(2, fn() = params(fitted(S)))[2], params(h)))
  seed(1)
  let far = expect_sound(entry, "an offset of 1e9", sample_for(entry, xs + 1e9))
  expect(entry, "an offset of 1e9", far != nil and close(far - mean(far), usual - mean(usual), 1e-3), far)

  let counts = vector(1..24) % 3 + 1
  let repeated = S[[i for i in 1..24 for _ in 1..counts[i]]]
  let twice = expect_sound(entry, "duplicate rows", repeated)
  if entry.exact {
    let (a, b) = (outputs(fitted(repeated), S), outputs(fitted(weighted(S, counts)), S))
    expect(entry, "weights", if entry.name == "rank" { close(a - mean(a), b - mean(b), 1e-4) } else { close(a, b, 1e-5) }, a - b)
  }

  let path = args[1] + "/learner"
  let kept = attempt(fn() {
    save(h, path + ".model")
    if h.labels != nil { export_c(h, path + ".c") }
    outputs(load(path + ".model"), S)
  })
  expect(entry, "saving", kept.ok and close(kept.value, usual, 1e-12), kept.error)
}
print(checks >= 12 * len(learners))
