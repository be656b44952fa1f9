# Decision trees, against a search of every cut.
let steps = examples([1, 2, 4, 8], [5, 5, 7, 9])
print(tree(steps).forks[1], predict(tree(steps), [3, 3.1, 6, 6.1]), tree(steps, depth = 0)(1))
print(predict(tree(steps, leaf = 2), [1, 8]))

# No first cut of exclusive or gains anything, and the first feature is taken.
let xor = examples([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])
print(tree(xor).forks[1], risk(tree(xor), zero_one, xor))

let iris = dataset("iris")
assert_close(probabilities(tree(iris, depth = 2), [6, 3, 4.5, 1.5]), [0, 49 / 54, 5 / 54])

let rows = round(draw(normal(0, 3), [60, 3]))
let weights = draw(uniform(0.1, 2), 60)
let labels = floor(draw(uniform(1, 4), 60))
let numbers = draw(normal(0, 1), [60, 2])
fn scatter(ys, w) = sum(w @ (ys - w @ ys / sum(w))^2)
# The Gini impurity is the scatter of one-hot labels.
for (S, ys) in [(examples(rows, labels, labels = 1..3), (reshape(labels, [60, 1]) == [1, 2, 3]) + 0), (examples(rows, numbers + 1e9), numbers)] {
  fn impurity(feature, threshold) {
    let low = rows[:, feature] <= threshold
    scatter(ys[low], weights[low]) + scatter(ys[not low], weights[not low])
  }
  let root = tree(weighted(S, weights), depth = 1).forks[1]
  let least = min([impurity(j, t) for j in 1..3 for t in rows[:, j] if t < max(rows[:, j])])
  assert_close(impurity(root[1], root[2]), least)
}

# Alternating labels make a path as long as the sample; neighbouring numbers can be told apart.
let comb = examples(vector(1..2000), vector(1..2000) % 2)
print(risk(tree(comb), zero_one, comb), predict(tree(examples([1, 1 + 2^-52], [0, 1])), [1, 1 + 2^-52]))
for unit in [1e-200, 1e200] { assert(tree(examples([1, 2, 3], [1, 2, 9] * unit), 1).forks[1, 2] == 2.5) }
print(attempt(fn() = tree(steps, depth = 1.5)).error)
