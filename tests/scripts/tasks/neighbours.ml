# k nearest neighbours, against a sort of all the distances.
let line = examples([0, 1, 2, 10], ["a", "b", "b", "c"])
print(knn(1, line)(0.4), knn(3, line)(0.4))
assert_close(probabilities(knn(3, line), 0.4), [1 / 3, 2 / 3, 0])
print("ties:", knn(1, line)(0.5), knn(2, line)(0.9))
assert_close(probabilities(knn(3, examples([0, 1, 2], [0, 1, 1])), 0), [1 / 3, 2 / 3])
assert_close(knn(2, examples([0, 1, 5], [[1, 2], [3, 6], [9, 9]]))(0), [2, 4])
# A weight is a number of votes, of which the last neighbour may cast only some.
assert_close(knn(3, weighted(examples([0, 1, 2], [10, 40, 70]), [0.5, 2, 3]))(0), (5 + 80 + 35) / 3)

# Whole coordinates make many ties. The sizes reach the tree, the screen and the plain scan.
for (m, d) in [(1500, 2), (300, 9), (7, 3)] {
  let rows = floor(draw(uniform(0, 4), [m, d])) + 1e9
  let ys = draw(normal(0, 1), m)
  let h = knn(5, examples(rows, ys))
  let queries = floor(draw(uniform(0, 8), [70, d])) / 2 + 1e9
  let expected = [mean(ys[argsort(sum((rows - q)^2, axis = 2))[1..5]]) for q in queries]
  assert_close(predict(h, queries), expected)
  assert_close([h(q) for q in queries], expected)
}
print(attempt(fn() = knn(5, line)).error)
print(attempt(fn() = knn(0, line)).error)
