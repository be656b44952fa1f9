# Past the size at which Hessians pay, the answers still meet the conditions for a minimum.

fn noise(n, phase) = sin(phase * vector(1..n)^2)
let d = 1600
let X = [noise(d, i) for i in 1..40]
let S = examples(X, noise(40, 0.7) > 0)
let H = Linear(real^d, S.labels)

let ridge = erm(H, cross_entropy, S, l2 = 0.01)
assert(max(abs(gradient(ridge, cross_entropy, S) + 0.02 * penalized(H) * params(ridge))) < 1e-6)
print(ridge.fit.solver, ridge.fit.converged)

let narrow = erm(H, cross_entropy, S, l2 = 0.01, start = single(zeros(d + 1)))
assert_close(narrow.fit.objective, ridge.fit.objective, 1e-5)

# Under l1 a weight is 0, or its slope is exactly the penalty's.
let lasso = erm(H, cross_entropy, S, l1 = 0.05)
let slopes = gradient(lasso, cross_entropy, S)[1..d]
assert(all(where(lasso.w == 0, abs(slopes) <= 0.05 + 1e-5, abs(slopes + 0.05 * sign(lasso.w)) < 1e-5)))
print(sum(lasso.w != 0) <= 40)

# On a sphere the gradient points at the centre.
hypothesis Short : real^d -> S.labels {
  param w in ball(d, 0.1)
  fn score(x) = w @ x
}
let short = erm(Short, cross_entropy, S)
let pull = gradient(short, cross_entropy, S)
assert_close(short.w, -0.1 * pull / norm(pull), 1e-6)
print(erm(H, cross_entropy, S, l2 = 0.01, iterations = 2).fit.iterations)
