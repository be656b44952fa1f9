# A square grid has two equal leading eigenvalues, and both must be found.
for side in [3, 16] {
  let D = distances(examples([[i, j] for i in 1..side for j in 1..side]))
  assert_close(distances(examples(mds(2, D))), D, 1e-8)
  assert_close(mds(3, D)[:, 3], zeros(side^2))
}
assert_close(mds(2, examples([0, 1, 5])), [[-2, 0], [-1, 0], [3, 0]])
assert_close(mds(1, zeros([300, 300])), zeros([300, 1]))

# With two neighbours the paths follow an arc, in equal chords but for a short cut at each end.
let arc = examples([[cos(t / 100), sin(t / 100)] for t in 1..300])
let places = isomap(1, arc, neighbours = 2)[:, 1]
assert_close(abs(places[3..299] - places[2..298]), 2 * sin(1 / 200) * ones(297), 1e-7)
print(attempt(fn() = isomap(1, examples([1, 2, 3, 11, 12, 13]), neighbours = 2)).error)

# The estimate from sorted distances, for each way in which neighbours are searched.
for (m, d, apart) in [(1030, 2, 0), (200, 9, 0), (200, 30, 1e7)] {
  let flat = draw(normal(0, 1), [m, d - 1]) @ draw(normal(0, 1), [d - 1, d])
  let S = examples(flat + apart * reshape(vector(1..m) % 2, [m, 1]))
  let near = [sort(row)[2..6] for row in distances(S)]
  assert_close(intrinsic_dim(S, neighbours = 5), 1 / mean(log(near[:, [5]] / near[:, 1..4])))
}
let sphere = [x / norm(x) for x in draw(normal(0, 1), [2000, 3])]
print(round(10 * intrinsic_dim(examples(concat(sphere, sphere)))) / 10)
