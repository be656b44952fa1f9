let S = examples([[1, 5, 1e9], [3, 5, 1e9 + 4]], ["a", "b"])
let g = standardize(S)
print(g.centre, g.spread, transform(g, S).x, transform(g, S).y, g([4, 7, 1e9]))
assert_close(params(standardize(weighted(S, [3, 1]))), params(standardize(S[[1, 1, 1, 2]])))
print(transform(standardize(examples(["u", "v"])), examples(["u", "v"])).x)

domain X = {age: real, rooms: 1..9, city: {"Kiel", "Hanoi"}}
let T = examples([(1, 2, "Hanoi"), (nan, 2, nil), (4, nan, "Kiel"), (10, 7, "Hanoi"), (20, 8, nil)], domain = X)
let fill = impute(T)
print(fill.fill, fill({age: nan, rooms: 1, city: nil}), transform(fill, T)[2])
print(impute(weighted(T, [1, 1, 5, 1, 1])).fill)
print(attempt(fn() = impute(T[[2, 5]])).error)
print(attempt(fn() = standardize(T)).error)
print(feature_names(X), feature_names(real^2), feature_names(real))
