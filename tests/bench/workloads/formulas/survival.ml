import "racing.ml"

hypothesis Weibull(d) : real^d -> real^2 {
  param w in real^d
  bias b in real
  bias log_shape in real
  fn predict(x) = [exp(dot(w, x) + b), exp(log_shape)]
}
loss censored(h, x, y) {
  let (scale, shape) = h(x)
  let (time, died) = y
  let log_hazard = log(shape / scale) + (shape - 1) * log(time / scale)
  (time / scale)^shape - (if died == 1 { log_hazard } else { 0 })
}
race(Weibull(20), censored)
