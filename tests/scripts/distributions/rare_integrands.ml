# Means over uniform(0, 1), against antiderivatives. The tests inside make the integrator bound each
# function, to find where the integrand jumps.
let U = uniform(0, 1)
fn check(f, wanted) = assert_close(expectation(U, f), wanted, 1e-8)
check(tan, -log(cos(1)))
check(atan, pi / 4 - log(2) / 2)
check(tanh, log((exp(1) + exp(-1)) / 2))
check(erf, erf(1) + (exp(-1) - 1) / sqrt(pi))
check(fn(u) = lgamma(u + 1), log(2 * pi) / 2 - 1)  # Raabe's formula
check(fn(u) = (u + 1)^u * (log(u + 1) + u / (u + 1)), 1)
check(fn(u) = tan(u) > 1, 1 - pi / 4)
check(fn(u) = tan(3 * u) > 1, pi / 12)
check(fn(u) = atan(u) > 0.5, 1 - tan(0.5))
check(fn(u) = tanh(u) > 0.5, 1 - log(3) / 2)
check(fn(u) = erf(u) > erf(0.3), 0.7)
check(fn(u) = lgamma(3 * u) < 0, 1 / 3)
check(fn(u) = (2 * u + 1)^(2 * u + 1) > 4, 0.5)
check(fn(u) = sign(u - 0.3), 0.4)
check(fn(u) = (7 * u) % 2, (3 * 2 + 0.5) / 7)
check(fn(u) = cumsum([u, u^2, 1])[2], 1 / 2 + 1 / 3)
check(fn(u) = if 0.2 < u and not (u > 0.6) or u > 0.9 { u } else { 0 }, (0.36 - 0.04 + 1 - 0.81) / 2)

# Points of a record set are drawn field by field.
let Mixed = {side: {"l", "r"}, size: interval(0, 2)}
assert(draw(uniform(Mixed)) in Mixed)
assert_close(expectation(uniform(Mixed), fn(p) = (p.side == "l") * p.size), 0.5)
print("ok")
