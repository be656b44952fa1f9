# Leaving out y gives the mean (12 - y) / 2 of the others, and so the loss (1.5 y - 6)^2.
let S = examples([0, 0, 0], [2, 4, 6])
let A = erm(Polynomial(0), squared)
assert_close(sort(cross_validate(A, squared, S, folds = 3)), [0, 9, 9])
assert_close(cross_validate(A, fn(h, T) = h(0) - T.y[1], S, folds = [(S[1..2], S[3..3])]), [-3])
print(attempt(fn() = cross_validate(A(S), squared, S)).error)

let T = examples([0, 1, 2, 3], ["no", "yes", "yes", "no"])
fn guess(x) = if x > 1 { "yes" } else { "no" }
print(confusion(guess, T), confusion(guess, weighted(T, [1, 2, 3, 4])))

write(args[1] + "/ids.csv", [{id: "p", x: 1}, {id: "q", x: 2}, {id: "r", x: 3}])
let U = transform(fn(row) = (row.x, text(row.x)), weighted(read(args[1] + "/ids.csv", keep = ["id"]), [1, 2, 3])[[3, 1]])
print(column(U, "id"), U.weights, U[1])
