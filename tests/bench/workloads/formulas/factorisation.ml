import "racing.ml"

hypothesis FactorisationMachine(d, k) : real^d -> {0, 1} {
  param w in real^d
  param V in real^(d, k)
  bias b in real
  fn score(x) = b + dot(w, x) + sum((x @ V)^2 - x^2 @ V^2) / 2
}
race(FactorisationMachine(40, 8), cross_entropy)
