# A formula that cannot be compiled is refused at its line, and no file is left.

hypothesis Halvings : real -> real {
  fn predict(x) {
    var rest = x
    while rest > 1 { rest = rest / 2 }
    rest
  }
}
let h = member(Halvings)
let path = args[1] + "/h.model"
print(attempt(fn() = export_c(h, path)).ok, attempt(fn() = save(fn(x) = x, path)).error)
write(args[1] + "/table.csv", [{a: 1234567, b: 2}])
print(attempt(fn() = load(args[1] + "/table.csv")).error)
print(attempt(fn() = save(h, path)).ok, attempt(fn() = load(path)).error)
save(h, path)
