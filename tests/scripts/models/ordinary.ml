# A loaded hypothesis has all that the original had: scores, parameters, layers, methods, a gradient.

fn again(h) {
  save(h, args[1] + "/h.model")
  load(args[1] + "/h.model")
}

domain Marks = {maths: 1..20, city: {"Kiel", "Hanoi"}}
labels Verdict = {"no", "yes"}
let h = again(with(member(Linear(Marks, Verdict), w = [0.5, 1, -1], b = -4), fit = {by: "hand", tries: [1, 2], rule: sin}))
let x = {maths: 10, city: "Hanoi"}
print(h)
print(h(x), h.score(x), h.domain, h.labels, h.domain.city)
assert_close(probabilities(h, x), [0.5, 0.5])

# The slope of softplus(-s) at s = 0 is -1/2, times the features.
let S = examples([x], ["yes"], domain = Marks, labels = Verdict)
assert_close(risk(h, cross_entropy, S), log(2))
print(gradient(h, cross_entropy, S) + 0)
assert_close(grad(fn(w) = h.class[w].score(x))(params(h)), [10, 0, 1, 1])
print(same(initial(h.class), params(h)), penalized(h.class))

# Its class can be fitted anew, and it can be part of another formula.
let line = again(member(Polynomial(1), w = [1, 2]))
assert_close(erm(line.class, squared, examples([0, 1, 2], [5, 4, 3])).w, [5, -1])
print(predict(again(predictor(real, real, fn(t) = line(line(t)))), [0, 1]))

hypothesis Coder : real^2 -> real^2 {
  let purpose = ("to halve", 2)
  fn encode(v) = dense(v, 3, tanh)
  fn decode(z) = dense(z, 2)
  fn predict(v) = decode(encode(v))
  fn chatty(v) { print(v); v }
}
let coder = member(Coder)
let loaded = again(coder)
print(loaded.class, loaded.purpose)
assert(same(loaded.layers, coder.layers))
assert_close(loaded.encode([1, 2]), coder.encode([1, 2]))
assert_close(loaded.decode([1, 2, 3]), coder.decode([1, 2, 3]))
print(attempt(fn() = loaded.chatty).ok)

# Dropout is still on in a gradient, where it leaves 0 or twice the slope, and off in a risk.
network Leaky : real^20 -> real { input |> dropout(0.5) |> dense(1, offset = false) }
let leaky = again(Leaky[zeros(20)])
let one = examples([ones(20)], [1], labels = real)
print(risk(leaky, squared, one), sort(unique(gradient(leaky, squared, one) + 0)))

let iris = dataset("iris")
let reduced = pca(2, iris)
assert_close(again(reduced).decode([1, -1]), reduced.decode([1, -1]))
let chain = pipeline(standardize, erm(Linear, cross_entropy, l2 = 0.1))(iris)
assert_close([c.weight for c in coefficients(again(chain))], [c.weight for c in coefficients(chain)])

let lookup = again(predictor(real, real, fn(i) = [10, 20][i]))
print(lookup(2))
lookup(3)
