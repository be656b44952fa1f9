# A line separates AND. It gets three of XOR's four points right, and that is not proved the best.
fn report(h) = print(h.fit.solver, h.fit.objective, h.fit.exact)

let corners = [[0, 0], [0, 1], [1, 0], [1, 1]]
report(erm(Linear(real^2, {0, 1}), zero_one, examples(corners, [0, 0, 0, 1])))
report(erm(Linear(real^2, {0, 1}), zero_one, examples(corners, [0, 1, 1, 0])))

let three = examples([1, 2, 3, 4, 5, 6], ["b", "b", "a", "a", "c", "c"])
report(erm(Linear(real, three.labels), zero_one, three))
