import "racing.ml"

hypothesis Spectrum(k) : real -> real {
  param height in real^k
  param centre in real^k
  param width in real^k
  param share in real^k
  fn predict(x) {
    var total = 0
    for j in 1..k {
      let z = (x - centre[j]) / exp(width[j])
      let mix = sigmoid(share[j])
      total += height[j] * (mix / (1 + z^2) + (1 - mix) * exp(-z^2 / 2))
    }
    total
  }
}
race(Spectrum(8), squared)
