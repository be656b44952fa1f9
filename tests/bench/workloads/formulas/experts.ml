import "racing.ml"

hypothesis Experts(d, k, units) : real^d -> real {
  param gate in real^(k, d)
  param W in real^(k, units, d)
  bias b in real^(k, units)
  param v in real^(k, units)
  fn expert(j, x) = dot(v[j], tanh(W[j] @ x + b[j]))
  fn predict(x) = dot(softmax(gate @ x), [expert(j, x) for j in 1..k])
}
race(Experts(16, 6, 12), squared)
