let S = examples([1], [2])
let h = erm(Polynomial(1), S)
