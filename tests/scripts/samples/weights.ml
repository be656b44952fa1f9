# The loss of h(x) = 0 is y^2, so each risk is a weighted mean of 1, 4 and 9.
let S = examples([0, 0, 0], [1, 2, 3])
fn mean_square(T) = risk(Polynomial(0)[[0]], squared, T)
assert_close(mean_square(weighted(S, [1, 2, 1])), 18 / 4)
assert_close(mean_square(shuffle(weighted(S, [0, 1, 3]))), 31 / 4)
assert_close(mean_square(weighted(weighted(S, [1, 2, 1]), [2, 1, 1])), 19 / 5)
assert_close(mean_square(weighted(S[[1, 3, 1]], [1, 2, 5])), 24 / 8)
print("ok")
