# A recurrent network has a cycle in its graph, and so has a memory.
#
# It reads a sequence one item at a time, and each new state depends on the item and the old state,
# always by the same weights. So one set of weights serves sequences of any length. Here the label
# is the sign of the latest pulse. The network sees only short sequences, yet learns a switch that
# holds its state through long silences.

distribution Pulses(length, rate) {
  signs ~ uniform({-1, 1}^length)
  loud ~ bernoulli(concat([1], rate * ones(length - 1)))    # there is a pulse at the start
  let pulses = signs[loud == 1]
  (signs * loud, pulses[len(pulses)])
}

layer remember(xs) {
  param from_input in real = 1
  param from_state in real = 0.5
  var state = 0
  for x in xs { state = tanh(from_input * x + from_state * state) }
  state
}

network Reader(length) : real^length -> {-1, 1} { input |> remember() |> dense(1, offset = false) }

let h = erm(Reader(8), cross_entropy, sample(Pulses(8, 0.25), 300), l2 = 0.0001, restarts = 1)
let long = Reader(50)[params(h)]
let test = sample(Pulses(50, 0.08), 500)

let cell = h.layers[1]
print(format("It learns state = tanh({:.2f} input + {:.2f} state).",
  cell.from_input, cell.from_state))
print("A weight above 1 on the state makes 0 unstable, so the state keeps its sign.")
print(format("Trained on sequences of 8, it gets {:.1%} of those of 50 right.",
  1 - risk(long, zero_one, test)))

let (x, _) = test[1]
let beliefs = [probabilities(Reader(t)[params(h)], x[1..t])[2] for t in 1..50]
plot(x, 2 * beliefs - 1, names = ["input", "expected label"], x = "time",
  title = "A switch that was learned")

assert(cell.from_state > 1 and risk(long, zero_one, test) == 0)
