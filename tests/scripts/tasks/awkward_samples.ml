# The learners that keep examples or cut the space, on samples that are small or odd.
let learners = [knn(1), tree, kernel_ridge(rbf(1)), kernel_svm(rbf(1))]
let rows = [[0, 0], [0, 1], [3, 0], [3, 1.5], [6, 6], [7, 6]]
let ys = ["a", "a", "b", "b", "c", "c"]
let queries = draw(uniform(0, 7), [40, 2])
fn scores(h, xs) = predict(fn(x) = probabilities(h, x), xs)

for A in learners {
  let S = examples(rows, ys)
  let h = A(S)
  assert(same(predict(h, S), ys))
  assert(contains(attempt(fn() = A(S[[]])).error, "empty"))
  assert(A(S[[3]])(rows[3]) == "b" and A(examples([1, 2], ["z", "z"]))(1.5) == "z")
  assert(same(predict(A(examples(rows[:, 1], ys)), rows[:, 1]), ys))
  assert(A(examples([1, 1, 1], [0, 1, 1]))(1) == 1 or A == learners[1])
  assert(contains(attempt(fn() = A(examples([1, nan, 3], [0, 1, 1]))).error, "2"))
  assert(not attempt(fn() = predict(h, [[1, nan]])).ok)

  fn widened(xs) = concat(xs, ones([len(xs), 1]), axis = 2)
  assert_close(scores(A(examples(widened(rows), ys)), widened(queries)), scores(h, queries))
  assert_close(scores(A(examples(rows + 1e9, ys)), queries + 1e9), scores(h, queries), 1e-5)
  assert_close(scores(A(examples(single(rows), ys)), single(queries)), scores(h, queries), 1e-5)

  let towns = examples([{age: 1, town: "Kiel"}, {age: 1, town: "Hanoi"}, {age: 2, town: "Hanoi"}], ["n", "y", "y"])
  assert(A(towns)({age: 1, town: "Kiel"}) == "n" and A(towns)({age: 1, town: "Hanoi"}) == "y")

  save(h, args[1] + "/h.model")
  assert_close(scores(load(args[1] + "/h.model"), queries), scores(h, queries))
  assert(pipeline(standardize, A)(S)(rows[5]) == "c")
}

let mixed = examples(queries, sin(3 * queries[:, 1]) > 0)
let counts = 1 + vector(1..40) % 3
for A in [knn(4), tree(depth = 3), kernel_ridge(rbf(1)), kernel_svm(rbf(1), tolerance = 1e-10)] {
  let repeated = mixed[[i for i in 1..40 for _ in 1..counts[i]]]
  assert_close(scores(A(weighted(mixed, counts)), queries + 0.3), scores(A(repeated), queries + 0.3), 1e-8)
}
print("done")
