# Your own optimiser is a loop around `gradient`, and works for any class and loss.
#
# Nesterov's method takes the gradient at a point a little ahead, along its last step. On a convex
# risk whose curvature is at most beta, with the rate 1 / beta, its excess risk after k steps is at
# most 2 beta |w0 - w*|^2 / (k + 1)^2. Plain descent is sure only of a bound that falls like 1 / k.
# Declared as an `algorithm`, it can be watched, stepped through and cross-validated like any other.

algorithm nesterov(H, L, S, rate, steps = 300) {
  var w = zeros_like(initial(H))
  var (ahead, t) = (w, 1)
  for k in 1..steps {
    let next = ahead - rate * gradient(H[ahead], L, S)
    let t_next = (1 + sqrt(1 + 4 * t^2)) / 2
    ahead = next + (t - 1) / t_next * (next - w)
    w = next
    t = t_next
    yield H[w]
  }
  H[w]
}

# Powers of x are much alike, which makes the valley of the risk long and narrow.
let H = Polynomial(4)
let xs = linspace(0, 1, 50)
let S = examples(xs, sin(5 * xs))
let best = erm(H, squared, S)
let beta = eigen(hessian(best, squared, S)).values[1]

let steps = 3000
fn excess(A) = [risk(h, squared, S) - risk(best, squared, S) for h in iterates(A, S)]
let plain = excess(gradient_descent(H, squared, rate = 1 / beta, steps = steps, start = zeros(5)))
let fast = excess(nesterov(H, squared, rate = 1 / beta, steps = steps))
let bound = 2 * beta * norm(best.w)^2 / (vector(1..steps) + 1)^2

print("The excess risk:")
print(table([
  {step: k, descent: plain[k], Nesterov: fast[k], "its bound": bound[k]}
  for k in [10, 100, 1000, steps]
], digits = 2))
plot(plain, fast, bound, names = ["descent", "Nesterov", "its bound"], x = "step",
  y = "excess risk", log = "xy", title = "Looking ahead speeds up descent")

assert(all(fast <= bound) and fast[steps] < plain[steps] / 10)
