# What cannot be drawn is refused with its cause.
let S = dataset("iris")
let wrong = [
  fn() = plot(),
  fn() = plot([]),
  fn() = plot(S[1..0]),
  fn() = plot("text"),
  fn() = plot(Polynomial(2)),
  fn() = plot(zeros([2, 2, 2])),
  fn() = plot(["a", "b"]),
  fn() = plot(sin, colour = "red"),
  fn() = plot(sin, to = "sin.jpg"),
  fn() = plot(sin, to = args[1] + "/nowhere/sin.png"),
  fn() = plot(sin, log = "z"),
  fn() = plot(sin, x_range = [2, 1]),
  fn() = plot(sin, x_range = [0, 1], log = "x"),
  fn() = plot([-1, -2], log = "y"),
  fn() = plot([-1e308, 1e308]),
  fn() = plot(sin, names = ["a", "b"]),
  fn() = plot([1, 2], x = [1, 2, 3]),
  fn() = plot(S, x = "petals"),
  fn() = plot([{m: 1, risk: 2}], y = "loss"),
  fn() = plot([{m: 1, risk: "high"}], y = "risk"),
  fn() = plot(fn(x) = [x, x]),
  fn() = plot(pca(2, S)),
  fn() = plot(predictor(interval(0, 1), real, identity), x_range = [2, 3]),
  fn() = plot({heights: [1, 2], merges: [(1, 2), (1, 4)]}),
]
for f in wrong { print(attempt(f).error) }
