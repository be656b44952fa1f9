# Among many perfect linear fits, gradient descent prefers the one nearest to its start.
#
# With more weights than examples, a linear class fits the sample in infinitely many ways. Every
# gradient of the squared loss is a combination of the examples, so descent from 0 never leaves
# their span, and the only fit in that span is the one of least norm. The algorithm regularises,
# though the loss has no penalty. Adam scales each weight's step separately, and ends at another
# fit.

let H = Linear(real^2, real, offset = false)
let S = examples([[1, 3]], [5])    # each w on the line w1 + 3 w2 = 5 fits it
let least = transpose(S.x) @ solve(S.x @ transpose(S.x), S.y)

fn path(A, start) = concat([start], [h.w for h in iterates(A(start), S)])
fn descent(start) = gradient_descent(H, squared, rate = 0.01, steps = 150, start = start)
fn adaptive(start) = adam(H, squared, rate = 0.02, epochs = 500, start = start)

let paths = [path(descent, [0, 0]), path(descent, [2, 0]), path(adaptive, [0, 0])]
let names = ["descent from (0, 0)", "descent from (2, 0)", "Adam from (0, 0)"]
let ends = [ws[len(ws)] for ws in paths]

print(table([
  {method: name, w1: w[1], w2: w[2], prediction: H[w]([1, 3]), norm: norm(w)}
  for (name, w) in zip(names, ends)
], digits = 4))
print(format("The fit of least norm is ({:.4g}, {:.4g}).", least[1], least[2]))
plot([examples(ws, domain = {w1: real, w2: real}) for ws in paths], fn(w1) = (5 - w1) / 3,
  names = push(names, "perfect fits"), to_scale = true, title = "Three ways to a perfect fit")

assert_close(ends[1], least)
assert_close(ends[2], [2, 0] + (5 - 2) / 10 * [1, 3])    # the start, projected on the line
assert_close(ends[3], [1.25, 1.25], 1e-4)                # Adam moves both weights alike
