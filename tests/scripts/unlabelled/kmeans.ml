# Two pairs: the centres are their midpoints, each 1 away from its rows.
let pairs = examples([0, 2, 10, 12])
let h = kmeans(2, pairs)
print(sort(flatten(h.centres)), h.fit.objective, h.fit.converged, h.class)
print([flatten(g.centres) for g in iterates(kmeans(2, start = [0, 2], iterations = 2), pairs)])
print(kmeans(2, pairs, start = [0, 2], iterations = 1).fit.converged)

# A centre that no row wants moves to the farthest row, and spare centres do no harm.
print(sort(flatten(kmeans(2, pairs, start = [5, 1e30]).centres)))
print(kmeans(5, examples([0.1, 0.1, 0.7, 0.7, 0.7])).fit.objective, kmeans(2, examples([[3, 4]])).centres)

# Lloyd's iteration as the textbook has it, on rows that 32 bits cannot tell apart.
fn lloyd(rows, start, steps) {
  var centres = start
  for step in 1..steps {
    let nearest = [argmin(sum((centres - x)^2, axis = 2)) for x in rows]
    centres = [mean(rows[nearest == j], axis = 1) for j in 1..len(start)]
  }
  centres
}
for (d, apart) in [(1, 0), (3, 1e7), (17, 0), (40, 1e7)] {
  let rows = draw(normal(0, 1), [700, d]) + apart * reshape(vector(1..700) % 2, [700, 1])
  let found = kmeans(7, examples(rows), start = rows[1..7], iterations = 4)
  assert_close(found.centres, lloyd(rows, rows[1..7], 4), 1e-12)
}

# An outlier that passes through a cluster leaves no rounding behind.
let passing = kmeans(2, examples([0.1, 0.2, 0.3, 1e15]), start = [0, -1])
assert_close(sort(flatten(passing.centres)), [0.2, 1e15], 1e-14)

# Rows beyond the range of 32 bits still go to their nearest centre.
let stray = examples(concat([0, 4e40, 9e40], vector(1..999)))
print(flatten(kmeans(3, stray, start = [0, 5e40, 8e40], iterations = 1).centres))

# scikit-learn's KMeans(3) has an inertia of 78.85144142614601 on the 150 irises.
let iris = dataset("iris")
let species = kmeans(3, iris)
assert_close(150 * species.fit.objective, 78.85144142614601)
assert_close(risk(fn(x) = species.centres[species(x)], reconstruction, examples(iris.x)), species.fit.objective)
print(attempt(fn() = kmeans(0, iris)).error)
print(attempt(fn() = kmeans(2, pairs, start = [1, 2, 3])).error)
