# Each refusal names its place and its cause.
let orders = "files/orders.csv"
let S = read(orders, label = "paid")
for f in [
  fn() = read("files/absent.csv"),
  fn() = read(orders, label = "payed"),
  fn() = read(orders, domain = {id: 1..9}),
  fn() = read(orders, domain = {town: {"Kiel"}}),
  fn() = read(orders, domain = real^2),
  fn() = read(orders, domain = ball(2, 10), drop = [3, 4]),
  fn() = read(orders, labels = {0, 1}),
  fn() = read(orders, unknown = "skip"),
  fn() = read("files/windows.csv"),
  fn() = read("files/sparse.txt", labels = {0, 1}),
  fn() = read_array(orders),
  fn() = erm(Linear, cross_entropy, S),
  fn() = examples([1, 2], [1]),
  fn() = examples([1, inf]),
  fn() = examples([1, "a"]),
  fn() = examples([[1, 2], [3]]),
  fn() = examples([1, 2], [0, 2], labels = {0, 1}),
  fn() = column(S, "price"),
  fn() = weighted(S, [1, -1, 1, 1]),
  fn() = split(S, 70),
  fn() = folds(S, 5),
  fn() = folds(S, 4, group = "town"),
  fn() = batches(S, 0),
  fn() = batches(S, inf),
  fn() = write(args[1] + "/a.npy", S),
  fn() = dataset("irises"),
  fn() = dataset("fashion-mnist", "files"),
] {
  print(attempt(f).error)
}
