# The risk is (w - 8)^2, with the gradient 2 (w - 8).
let H = Polynomial(0)
let S = examples([0], [8])
fn path(A) = [h.w[1] for h in iterates(A, S)]
print(path(gradient_descent(H, squared, rate = 0.25, steps = 3, start = [0])))
print(path(sgd(H, squared, rate = 0.25, epochs = 3, momentum = 0.5, start = [0])))
print(path(sgd(H, squared, rate = fn(step) = 1 / (4 * step), epochs = 2, start = [0])))
assert_close(gradient_descent(H, squared, S, l2 = 3).w, [2])

# Adam's first step is the rate; the second follows from m = -2.84 and v = 0.451744.
assert_close(path(adam(H, squared, rate = 1, epochs = 2, start = [0])), [1, 1 + (2.84 / 0.19) / sqrt(0.451744 / 0.001999)], 1e-8)

# The iterates are 4, 6, 7, ...; the held-out example is best served by 6.
let early = gradient_descent(H, squared, S, rate = 0.25, start = [0], validation = examples([0], [5.9]), patience = 3)
print(early.w, early.fit)

# Weights count even in batches of one: the weighted mean is 1.
let uneven = weighted(examples([0, 0], [0, 4], labels = real), [3, 1])
assert_close(sgd(H, squared, uneven, rate = fn(step) = 0.5 / step, epochs = 2000, batch = 1).w, [1], 0.01)

# The default rate is stable on raw columns.
let raw = examples([100, 200, 300], [1, 2, 3])
print([risk(A(Polynomial(1), squared, raw), squared, raw) < 0.01 for A in [gradient_descent, sgd]])

# Each step multiplies the error by -99, so the fifth loss is the first above 1e12 times the first.
print(attempt(fn() = gradient_descent(H, squared, S, rate = 50, start = [0])).error)
print(attempt(fn() = gradient_descent(H, squared, S, rate = 1e300, steps = 1)).ok)
print(attempt(fn() = sgd(H, squared, S, rate = -1)).error)
sgd(Linear, zero_one, examples([1, 2], [0, 1]))
