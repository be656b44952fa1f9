# The square was forgotten, so the loss falls for ever.
let S = examples([1, 2, 3], [1, 2, 6])
loss residual(h, x, y) = h(x) - y
print(attempt(fn() = erm(Linear, residual, S)).error)

# The penalty holds w on its kink at 0, where the descent starts. The bias must still reach the mean.
loss grouped(h, x, y) = (h(x) - y)^2 + 50 * norm(h.w)
print(format("{:.3f}", erm(Linear, grouped, examples([[1, 0], [2, 1], [3, 0]], [1, 2, 6])).b))
