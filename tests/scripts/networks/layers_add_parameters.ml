layer affine(x, units, offset = true) {
  param W in real^(units, len(x)) = ones([units, len(x)])
  if not offset { return W @ x }
  bias b in real^units = 1
  W @ x + b
}
layer block(x) {
  param gain in real = 2
  x + gain * affine(x, len(x), offset = false)
}
network Net(depth) : real^2 -> real {
  var state = affine(input, 3)
  for i in 1..depth { state = block(state) }
  affine(state, 1)
}
print(Net(1))
let h = member(Net(1))
# (1 + 2 + 1) three times; 4 + 2 * 12 each; 3 * 28 + 1.
print(h([1, 2]), predict(h, [[1, 2], [0, 0]]), h.layers[2], h.layers[4].W, len(initial(Net(3))))
print(penalized(Net(0)), initial(Net(0))[1..1] / 3)

# A `fn` has its layers once, however often it is called.
hypothesis Twice : real^2 -> real^2 {
  fn step(x) = affine(x, 2)
  fn predict(x) = step(step(x))
}
print(len(initial(Twice)), member(Twice)([0, 0]), member(Twice).step([1, 1]))

fn fails(f) = print(attempt(f).error)
fails(fn() = affine([1], 1))
fails(fn() = member(Twice).step([1, 2, 3]))
fails(fn() {
  network Fickle : real^1 -> real { if input[1] > 0 { affine(input, 1) } else { input } }
})
