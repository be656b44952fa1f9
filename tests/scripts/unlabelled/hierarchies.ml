let line = examples([0, 1, 5, 12])
for method in ["single", "complete", "average"] { print(linkage(line, method = method)) }
print([cut(linkage(line), k) for k in 1..4], cut(linkage(examples([7])), 1))

# The definitions, by trying every pair of clusters.
fn between(rows, D, a, b, method) {
  let gaps = D[a][:, b]
  if method == "single" { return min(gaps) }
  if method == "complete" { return max(gaps) }
  if method == "average" { return mean(gaps) }
  sqrt(2 * len(a) * len(b) / (len(a) + len(b))) * norm(mean(rows[a], axis = 1) - mean(rows[b], axis = 1))
}
fn slowly(rows, method) {
  let (m, D) = (len(rows), [[norm(x - y) for y in rows] for x in rows])
  var (members, open, heights, merges) = ([[i] for i in 1..m], vector(1..m), [], [])
  while len(open) > 1 {
    let pairs = [[a, b] for a in open for b in open if a < b]
    let gaps = [between(rows, D, members[pair[1]], members[pair[2]], method) for pair in pairs]
    let pair = pairs[argmin(gaps)]
    heights = push(heights, min(gaps))
    merges = push(merges, pair)
    members = push(members, concat(members[pair[1]], members[pair[2]]))
    open = push(open[open != pair[1] and open != pair[2]], len(members))
  }
  {heights: heights, merges: merges}
}
for d in [2, 50] {
  let rows = draw(normal(0, 1), [35, d])
  for method in ["single", "complete", "average", "ward"] {
    let wanted = slowly(rows, method)
    for tree in [linkage(examples(rows), method), linkage(distances(examples(rows)), method)] {
      assert_close(tree.heights, wanted.heights)
      assert(same(tree.merges, wanted.merges))
    }
  }
}

# No swap of a medoid for another item does better.
let S = examples(draw(normal(0, 1), [70, 3]))
let D = distances(S)
let found = kmedoids(4, D)
fn cost(medoids) = mean(min(D[medoids], axis = 1))
assert_close(found.objective, cost(found.medoids))
assert(same(found.clusters, argmin(D[found.medoids], axis = 1)))
assert(all([cost(push(found.medoids[found.medoids != old], new)) >= found.objective - 1e-12 for old in found.medoids for new in 1..70]))
print(kmedoids(1, examples([0, 1, 5])), kmedoids(3, examples([2, 2, 2])))

for wrong in [[[0, 1], [2, 0]], [[0, -1], [-1, 0]], [[0, nan], [nan, 0]], [[1, 2], [2, 1]], [[0, 1, 2], [1, 0, 3]]] {
  print(attempt(fn() = linkage(wrong)).error)
}
print(attempt(fn() = linkage(line, method = "median")).error)
print(attempt(fn() = cut(linkage(line), 5)).error)
print(attempt(fn() = kmedoids(5, line)).error)
