print(auc([0.5, 0.9, 0.5], [0, 1, 1]), auc([1, 2, 3], ["b", "a", "a"]), auc([1, 2, 3], ["b", "a", "a"], positive = "a"))
assert_close(ndcg([3, 2, 1], [0, 1, 2]), (1 / log2(3) + 1) / (2 + 1 / log2(3)))
assert_close(ndcg([1, 1], [0, 1]), (1 + 1 / log2(3)) / 2)

# Against the definitions, pair by pair, on lists with many ties.
for trial in 1..20 {
  let (a, b) = (draw(uniform(1..6), 30), draw(uniform(1..4), 30))
  fn orders(v) = sign(outer(v, ones(30)) - v)
  assert_close(kendall_tau(a, b), sum(orders(a) * orders(b)) / sqrt(sum(orders(a)^2) * sum(orders(b)^2)))
  assert_close(auc(a, b > 2), mean((orders(a)[b > 2, b <= 2] + 1) / 2))
}

# Ranking by a linear class is logistic regression on the differences of the pairs.
let xs = draw(normal(0, [1, 100]), 25)
let ys = round(xs @ [1, 0.01] + draw(normal(0, 1), 25))
let gaps = [xs[i] - xs[j] for i in 1..25 for j in 1..25 if ys[i] > ys[j]]
let direct = erm(Linear(real^2, {0, 1}, offset = false), cross_entropy, examples(gaps, ones(len(gaps))), l2 = 0.01)
let h = rank(Linear, examples(xs, ys), l2 = 0.01)
assert_close(h.fit.objective, direct.fit.objective)
assert_close(h.w, direct.w, 1e-4)
print(h.fit.converged, h.fit.pairs, attempt(fn() = rank(Linear, examples([1, 2], [1, 1]))).error)
