layer block(x) = x + dense(relu(layer_norm(x)), len(x)) / 10

network Deep : real^2 -> {0, 1} {
  var state = dense(input, 16)
  for i in 1..100 { state = block(state) }
  dense(state, 1)
}
let xs = draw(uniform(-1, 1), [256, 2])
let S = examples(xs, xs[:, 1] * xs[:, 2] > 0, labels = {0, 1})
print(len(initial(Deep)), risk(adam(Deep, cross_entropy, S, epochs = 15), zero_one, S) < 0.1)
