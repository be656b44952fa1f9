let Planes = Linear(real^2, {0, 1})
let both = examples([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1])
print(params(perceptron(Planes, both)), len(iterates(perceptron(Planes), both)))
print(same(params(perceptron(Planes, weighted(both, [1, 2, 1, 3]))), params(perceptron(Planes, both[[1, 2, 2, 3, 4, 4, 4]]))))

# Novikoff: at most (radius / margin)^2 updates, the constant 1 counted as a feature.
var kept = 0
for d in 1..30 {
  let u = draw(normal(0, 1), d + 1)
  let points = [x for x in draw(normal(0, 1), [80, d]) if abs(u @ push(x, 1)) > 0.1 * norm(u)]
  let scores = [u @ push(x, 1) for x in points]
  let S = examples(points, scores > 0, labels = {0, 1})
  let h = perceptron(Linear, S, epochs = 100000)
  let bound = max([sum(x^2) + 1 for x in points]) * sum(u^2) / min(abs(scores))^2
  kept += h.fit.converged and h.fit.updates <= bound and risk(h, zero_one, S) == 0
}
print(kept)

let three = examples([[0, 0], [4, 0], [0, 4]], ["a", "b", "c"])
print(risk(perceptron(Linear, three), zero_one, three))
