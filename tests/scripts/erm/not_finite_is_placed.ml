# The root has a value at 0 but no slope there. Only the second example meets it.
hypothesis Root : real -> real {
  param a in real
  param b in real
  fn predict(x) {
    var level = b + sin(a)
    if x < 3 { level += sqrt(x - a) }
    level
  }
}
let S = examples([3, 1, 2, 4], [1, 2, 3, 4])
let (pole, huge) = (examples([3, 1, 2], [1, 2, 4]), examples([1, 2, 3], [1.5e308, 1.6e308, 1.7e308]))
hypothesis Uncompiled : real -> real {
  param a in real
  fn predict(x) {
    var k = x
    while k > 1 { k -= 1 }
    (1 + a^2) / (x - 2)
  }
}
print(attempt(fn() = gradient(Root[[1, 0]], squared, S)).error)
print(attempt(fn() = hessian(Root[[1, 0]], squared, S)).error)
print(attempt(fn() = erm(Uncompiled, squared, pole, iterations = 1)).error)
print(attempt(fn() = risk(Polynomial(0)[[0]], absolute, huge)).error)
erm(Root, squared, S, start = [1, 0])
