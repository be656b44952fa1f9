import "racing.ml"

hypothesis ProportionalOdds(d, levels) : real^d -> 1..levels {
  param w in real^d
  bias first in real
  bias gaps in real^(levels - 2)
  fn below(x) = concat([0], sigmoid(cumsum(concat([first], softplus(gaps))) - dot(w, x)), [1])
  fn predict(x) = sum(below(x) < 0.5)
}
loss ordinal(h, x, y) {
  let below = h.below(x)
  -log(below[y + 1] - below[y])
}
race(ProportionalOdds(20, 7), ordinal)
