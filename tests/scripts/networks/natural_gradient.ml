# For a linear class the Fisher information is the Hessian, so a step of rate 1 is Newton's.
let S = examples([1000, 2000, 4000], [3, 5, 9])
assert_close(natural_gradient(Polynomial(1), squared, S, rate = 1, epochs = 1, damping = 0).w, [1, 0.002], 1e-6)

let T = examples([100, 200, 300, 400, 500], [0, 1, 0, 1, 1])
let h = natural_gradient(Linear, cross_entropy, T, rate = 1, epochs = 10, start = [0, 0])
assert_close(gradient(h, cross_entropy, T), [0, 0], 1e-7)

# With the rate 1 / (2k) each iterate is the mean of the draws so far, so undoing the means gives
# back draws of 0 or 1.
distribution Coin { y ~ bernoulli(0.5); (0, y) }
let means = [g.w[1] for g in iterates(robbins_monro(Polynomial(0), squared, steps = 50, rate = fn(k) = 0.5 / k), Coin)]
let sums = means * vector(1..50)
assert_close(sums, round(sums))
print(set(sort(round(sums[2..50] - sums[1..49]))))
