# y = 3 age + 10 in Kiel, and 4 more in Hanoi.
let rows = [{age: a, city: c} for a in [20, 30, 50] for c in ["Hanoi", "Kiel"]]
let S = examples(rows, [3 * r.age + 10 + 4 * (r.city == "Hanoi") for r in rows])
let h = pipeline(impute, standardize, erm(Linear, squared))(S)
assert_close(h({age: 40, city: "Kiel"}), 130)
assert_close(predict(h, [(nan, "Hanoi")]), [104])
let found = coefficients(h, offset = true)
print([c.feature for c in found], len(h.stages), h.fit.exact)
assert_close([c.weight for c in found], [3, 2, -2, 12])

let three = member(Linear(real^2, {"a", "b", "c"}), w = [[1, 2], [3, 4], [5, 6]], b = 0)
print(coefficients(three)[4])

let curved = pipeline(mapping(fn(x) = [x, x^2]), erm(Linear, squared))(examples([1, 2, 3], [2, 5, 10]))
assert_close(curved(4), 17)
print(attempt(fn() = coefficients(curved)).error)
hypothesis ByCity : S.domain -> real { fn predict(x) = x.age + (x.city == "Kiel") }
print(attempt(fn() = coefficients(member(ByCity))).error)

let penguins = dataset("penguins")
let sorter = pipeline(impute, standardize, erm(Linear, cross_entropy, l2 = 0.01))(penguins)
print(len(penguins), len(complete(penguins)), sum(confusion(sorter, penguins), axis = 2))
assert_close(sum(probabilities(sorter, penguins[4][1])), 1)
assert_close(sum(probabilities(sorter, penguins), axis = 2), ones(344))
print(len(dataset("faithful")), fields(dataset("faithful")[1]))
