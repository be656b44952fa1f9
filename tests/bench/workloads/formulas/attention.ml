import "racing.ml"

hypothesis Attention(length, d) : real^(length, d) -> real {
  param Q in real^(d, d)
  param K in real^(d, d)
  param V in real^(d, d)
  param w in real^d
  fn predict(x) {
    let weights = softmax((x @ Q) @ transpose(x @ K) / sqrt(d), axis = 2)
    dot(w, mean(weights @ (x @ V), axis = 1))
  }
}
race(Attention(10, 12), squared)
