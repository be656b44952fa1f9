# Every function of three bits, from its table.
let cube = vector({0, 1}^3)
print(all([same(predict(boolean_network(fn(x) = table[index({0, 1}^3, x)], 3), cube), table) for table in {0, 1}^8]))
print(len(boolean_network(fn(x) = x[1] != x[2], 2).layers[1].b))

# With 10 pieces the error of x^2 on [0, 1] is h^2 / 4, and that of sin on [0, pi] is 0.012160.
fn worst(f, a, b) {
  let xs = linspace(a, b, 20001)
  max(abs(predict(approximate(f, a, b, 10), xs) - f(xs)))
}
print(format("{:.6f} {:.6f}", worst(fn(x) = x^2, 0, 1), worst(sin, 0, pi)))
