print(grad(fn(x) = x^3)(2), grad(grad(fn(x) = x^3))(2), grad(fn(A) = sum(A @ [1, 2]))(zeros([2, 2])))
print(grad(abs)(0), grad(relu)(0), grad(norm)([0, 0]), grad(fn(x) = 5)(1))
print(grad(fn(x) = if x > 0 { sqrt(x) } else { x })(-4))

# The risk of w1 + w2 x on x = 1, 3 has the Hessian 2 * [[1, 2], [2, 5]].
let S = examples([1, 3], [1, 1])
let h = Polynomial(1)[[0, 1]]
print(risk_and_gradient(h, squared, S), hessian(h, squared, S))
print(gradient(Polynomial(1)[single([0, 1])], squared, S) / 3)
