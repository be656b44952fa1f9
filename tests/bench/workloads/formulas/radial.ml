import "racing.ml"

hypothesis RadialBasis(d, k) : real^d -> real {
  param centres in real^(k, d)
  param log_widths in real^k
  param weights in real^k
  bias b in real
  fn predict(x) {
    let squares = sum((x - centres)^2, axis = 2)
    dot(weights, exp(-squares / (2 * exp(log_widths)^2))) + b
  }
}
race(RadialBasis(10, 32), squared)
