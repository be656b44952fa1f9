# The sample lists its columns, cities and labels in other orders than the class.
let S = examples([{city: "Kiel", age: 1, id: 7}, {city: "Hanoi", age: 2, id: 8}], ["b", "a"])
let H = Linear({age: real, city: {"Prague", "Kiel", "Hanoi"}}, {"b", "a"})
let h = member(H, w = [1, 0, -5, 10], b = 0)
print(predict(fn(x) = h.score(x), S), predict(h, S), risk(h, zero_one, S))

# Only the rows in use have to fit.
let T = examples([0.5, 7], [0, 0])
let g = predictor(interval(0, 1), real, fn(x) = x)
print(risk(g, squared, T[1..1]), attempt(fn() = risk(g, squared, T)).error)
print(attempt(fn() = risk(member(Linear({city: {"Kiel"}}, {"a", "b"})), zero_one, S)).error)
