# The rows 0 and 2 have a = 2, and b = 10 and 8; the row 10 is alone.
assert_close(silhouette(examples([0, 2, 10]), ["a", "a", "b"]), (8 / 10 + 6 / 8) / 3)
print(silhouette(examples([1, 1, 1, 1]), [1, 1, 2, 2]))

let rows = draw(normal(0, 1), [150, 60])
let D = [[norm(x - y) for y in rows] for x in rows]
assert_close(distances(examples(rows)), D, 1e-14)
assert_close(distances(examples(rows[:, 1..3]))[149], [norm(y[1..3] - rows[149, 1..3]) for y in rows], 1e-14)
let groups = vector(1..150) % 4
fn width(i) {
  let a = sum(D[i][groups == groups[i]]) / (sum(groups == groups[i]) - 1)
  let b = min([mean(D[i][groups == g]) for g in 0..3 if g != groups[i]])
  (b - a) / max(a, b)
}
for given in [examples(rows), D] { assert_close(silhouette(given, groups), mean(map(width, 1..150))) }

let narrow = examples(rows[:, 1..3])
assert_close(silhouette(narrow, groups), silhouette(distances(narrow), groups))

# 2 pairs are together in both, 6 in the first and 3 in the second, of 15: (2 - 1.2) / (4.5 - 1.2).
assert_close(adjusted_rand([1, 1, 1, 2, 2, 2], ["a", "a", "b", "b", "c", "c"]), 0.8 / 3.3)
print(adjusted_rand([1, 2, 3], [-0.5, 7, 2]), adjusted_rand([4], [4]), adjusted_rand([true, true, true], [1, 2, 3]))

print(attempt(fn() = silhouette(D, ones(150))).error)
print(attempt(fn() = silhouette(D, [1, 2])).error)
print(attempt(fn() = adjusted_rand([1, nan], [1, 2])).error)
