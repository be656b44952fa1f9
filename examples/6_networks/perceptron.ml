# The perceptron learns a halfspace by adding each example that it gets wrong to its weights.
#
# Labels are -1 and 1, and a constant 1 is appended to each point. Suppose that no point is then
# longer than R, and that some unit vector u gives each a margin y (u . x) of at least gamma. An
# update adds at least gamma to w . u and at most R^2 to |w|^2. Since w . u cannot exceed |w|, there
# are at most (R / gamma)^2 updates, whatever the number of examples (Novikoff 1962).

hypothesis Halfspace : real^2 -> {-1, 1} {
  param w in real^3
  fn score(x) = w @ [x[1], x[2], 1]
}

algorithm rosenblatt(S) {
  var h = Halfspace[zeros(3)]
  while any([y * h.score(x) <= 0 for (x, y) in S]) {
    for (x, y) in S {
      if y * h.score(x) <= 0 {
        h = Halfspace[h.w + y * [x[1], x[2], 1]]
        yield h
      }
    }
  }
  h
}

let (u, gamma) = ([2, 2, -1] / 3, 0.1)
let points = [x for x in draw(uniform(-1, 1), [80, 2]) if abs(Halfspace[u].score(x)) >= gamma]
let S = examples(points, map(Halfspace[u], points))
let steps = iterates(rosenblatt, S)
let bound = (max(sum(points^2, axis = 2)) + 1) / gamma^2

print(table([
  {update: k, "w . u": h.w @ u, "|w|": norm(h.w), mistakes: sum(losses(h, zero_one, S))}
  for (k, h) in zip(1..len(steps), steps)
], digits = 3))
print(format("It stops after {} updates; the theorem allows {}.", len(steps), floor(bound)))
plot(S, steps[[1, 2, len(steps)]], names = ["", "first update", "second", "last"],
  title = "The perceptron's boundary")

assert(len(steps) <= bound and risk(steps[len(steps)], zero_one, S) == 0)
assert_close(params(perceptron(Linear, S)), rosenblatt(S).w)    # the library's takes the same steps
