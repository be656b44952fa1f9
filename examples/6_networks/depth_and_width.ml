# Depth multiplies the linear pieces of a network, while width only adds to them.
#
# A ReLU network on a line is piecewise linear. One hidden layer of n units has at most n + 1
# pieces, since each unit bends once. But two units can fold the interval in half, and the next
# layer then draws its pieces on both halves. So L such layers make 2^L pieces from 2L units, for
# which one layer would need 2^L - 1 (Telgarsky 2016).

domain Unit = interval(0, 1)

layer fold(x) {
  param v in real^2 = [2, -4]
  bias b in real^2 = [0, -0.5]
  v @ relu(x + b)
}

network Deep(depth) : Unit -> real {
  var x = input
  for _ in 1..depth { x = fold(x) }
  x
}

network Wide(units) : Unit -> real { input |> dense(units, relu) |> dense(1) }

fn pieces(h) = linear_regions(h, 0, 1)

let rows = [
  {units: 2 * L, "pieces when deep": pieces(member(Deep(L))), "when wide, at most": 2 * L + 1}
  for L in 1..8
]
print(table(rows))

let saw = member(Deep(4))
let xs = linspace(0, 1, 257)
let S = examples(xs, predict(saw, xs))
let left_half = approximate(saw, 0, 0.5, 8)
let shallow = erm(Wide(8), squared, S, start = params(left_half), restarts = 1)
print(format("Fitted to the saw of 16 pieces, one layer of 8 units has {}, and the risk {:.3f}.",
  pieces(shallow), risk(shallow, squared, S)))
plot(saw, shallow, names = ["4 layers of 2", "1 layer of 8"], title = "Eight units, deep and wide")

for L in 1..8 { assert(rows[L]["pieces when deep"] == 2^L) }
assert(pieces(shallow) <= 9 and risk(shallow, squared, S) > 0.01)
