# Counting, covariances, and judging a hypothesis on a sample.
print(choose(5, -1..6), choose([4, 5], 2), choose(56, 28), factorial([0, 5, 171]))
for n in 1..56 { assert(all(choose(n, 1..n) == choose(n - 1, 0..n - 1) + choose(n - 1, 1..n))) }

print(covariance([[0, 0], [2, 4], [0, 4], [2, 8]]), covariance([0, 2, 0, 2], [0, 4, 4, 8]))
print(trace([[1, 2], [3, 4]]), attempt(fn() = trace([1, 2])).ok)

let S = examples([1, 2, 3, 4], ["yes", "no", "yes", "no"])
let rising = member(Linear(real, {"yes", "no"}), w = [1], b = -2.5)
print(auc(rising, S), auc(rising, S, positive = "yes"), auc(fn(x) = x, S))
print(confusion(rising, S[1..3], named = true))
