# Every learner, reduced to numbers that neither a shift of the rows nor their count should change.
fn likelihood(h, S) = risk(h, neg_log_likelihood, S)
fn last_height(S, method) = max(push(linkage(S, method).heights, 0))
let learners = {
  kmeans: fn(S) = kmeans(2, S).fit.objective,
  kmedoids: fn(S) = kmedoids(1, S).objective,
  linkage: fn(S) = [last_height(S, method) for method in ["single", "complete", "average", "ward"]],
  pca: fn(S) = push(pca(1, S).variances, pca(1, S)(S[1])[1]),
  mds: fn(S) = abs(mds(2, S)[1]),
  isomap: fn(S) = abs(isomap(1, S, neighbours = 9)[1]),
  intrinsic_dim: intrinsic_dim,
  Gaussian: fn(S) = likelihood(erm(Gaussian, neg_log_likelihood, S), S),
  em: fn(S) = likelihood(em(GaussianMixture(S.domain, 2), S), S),
  kde: fn(S) = likelihood(kde(S), S),
  ica: fn(S) = abs(ica(1, S).components),
}

let rows = round(64 * (draw(normal(0, 1), [12, 2]) + 9 * reshape(vector(1..12) % 2, [12, 1]))) / 64
let S = examples(rows)
let awkward = [examples(rows[:, 1]), examples([[x[1], 14.62] for x in rows]), examples(concat(rows, rows)[[1, 1, 1, 2, 2, 3]])]
let unvaried = [S[1..1], examples([[3, 4], [3, 4], [3, 4]])]
for name in fields(learners) {
  let f = learners[name]
  assert_close(f(examples(rows + 1e9)), f(S), 1e-6)
  assert_close(f(examples(single(rows))), f(S), 1e-6)
  assert_close(f(weighted(S, concat([2, 3], ones(10)))), f(examples(rows[concat([1, 2, 2], vector(1..12))])), 1e-7)
  for T in if name == "ica" { awkward } else { concat(awkward, unvaried) } { assert(all(abs(f(T)) < inf), name) }
  assert(contains(attempt(fn() = f(S[1..0])).error, "empty"), name)
  assert(contains(attempt(fn() = f(examples([[1, 2], [3, nan], [5, 7]]))).error, "row 2"), name)
}
let sides = vector(1..12) % 2
assert_close(silhouette(weighted(S, push(ones(11), 2)), sides), silhouette(examples(push(rows, rows[12])), push(sides, 0)))

# Texts count by their features, and the results are stages like any other.
let penguins = complete(dataset("penguins"))
let staged = pipeline(standardize, pca(3), kmeans(3))(penguins)
print(staged.labels, staged.stages[2].labels, sort(unique(predict(staged, penguins))))
