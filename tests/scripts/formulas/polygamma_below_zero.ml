# lgamma(x + 1) is lgamma(x) + log |x|, whose third and fourth derivatives are 2 / x^3 and -6 / x^4.
let third = grad(grad(grad(fn(x) = lgamma(x))))
let fourth = grad(third)
for x in [-0.3, -0.75, -2.5, -20.25] {
  assert_close(third(x + 1) - third(x), 2 / x^3)
  assert_close(fourth(x + 1) - fourth(x), -6 / x^4)
}
print(third(-2))
