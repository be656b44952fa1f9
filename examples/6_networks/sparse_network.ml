# Leaving edges out of a network is a way to put knowledge in.
#
# The label here is a sum of terms that each involve two neighbouring inputs. A dense layer has to
# learn from the data which inputs belong together. A sparse one, whose units each see one pair, is
# told. Its class is a subset of the dense one, with far fewer parameters, so the same examples
# pin it down much better. A convolution goes further, and gives all pairs the same weights.

let pairs = 6
domain Signal = real^(2 * pairs)

distribution Local {
  x ~ uniform(-ones(2 * pairs), 1)
  (x, sum([x[2 * i - 1] * x[2 * i] for i in 1..pairs]))
}

let units = 4 * pairs
let own_pair = [[ceil(unit / 4) == ceil(i / 2) for i in 1..2 * pairs] for unit in 1..units] + 0

network Net(mask) : Signal -> real { input |> dense(units, softplus, mask = mask) |> dense(1) }

let (train, test) = (sample(Local, 80), sample(Local, 1000))
fn judged(name, mask) {
  let h = erm(Net(mask), squared, train, l2 = 0.000001, iterations = 300, restarts = 4)
  {
    layer: name, edges: sum(mask), "training risk": risk(h, squared, train),
    "test risk": risk(h, squared, test),
  }
}

let (full, sparse) = (judged("dense", ones(shape(own_pair))), judged("sparse", own_pair))
print(table([full, sparse], digits = 2))
print(format("Both learned from {} examples. Always to say 0 has the risk {:.2f}.",
  len(train), pairs / 9))

assert(full["training risk"] < 0.05 and sparse["test risk"] < full["test risk"] / 3)
